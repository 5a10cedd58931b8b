// Keeps the tweets on a page as they are on the server.
//
// A hint makes one tweet stale, and a break in the connection makes all of them so. Stale tweets
// are asked for again, a batch at a time, nearest first. On a long page the rest wait for the reader.
import { cardsOf, dropCard, dropTweet, updateActions, updateContent } from "./cards.js";
import { askForHtml } from "./server.js";
import { keepingPlace, vacate } from "./steady.js";

const MOST_AT_ONCE = 100;
const NEAR_IN_SCREENS = 5;
const PAUSE_MS = 500;
const RETRY_MS = 4000;

let stale = new Set();
/** For each request that is under way, the news that its answer may lack. */
const underWay = new Set();
let isRefreshing = false;

const allCards = () => [...document.querySelectorAll(".card[data-tweet]")];

/** Acts on news now, and again on each answer that was already on its way. */
export function hear(act) {
  act();
  for (const missed of underWay) missed.push(act);
}

/** Asks for cards, has `use` put them on the page, and then gives them the news that they missed. */
export async function askForCards(url, use) {
  const missed = [];
  underWay.add(missed);
  try {
    use(await askForHtml(url));
  } finally {
    underWay.delete(missed);
  }
  for (const act of missed) act();
}

function doubt(cards) {
  for (const card of cards) stale.add(card.dataset.tweet);
  refresh();
}

/** The ids of the nearest stale tweets, or none while they are many and all far from the screen. */
function nextBatch() {
  const found = allCards().filter((card) => stale.has(card.dataset.tweet)).map((card) => {
    const { top } = (card.closest("details:not([open])") ?? card).getBoundingClientRect();
    return { id: card.dataset.tweet, screens: Math.abs(top) / innerHeight };
  }).sort((a, b) => a.screens - b.screens);
  stale = new Set(found.map(({ id }) => id));
  const isDue = stale.size <= MOST_AT_ONCE || found[0].screens < NEAR_IN_SCREENS;
  return isDue ? [...stale].slice(0, MOST_AT_ONCE) : [];
}

async function refresh() {
  if (isRefreshing) return;
  isRefreshing = true;
  for (let ids; stale.size && !document.hidden && navigator.onLine && (ids = nextBatch()).length; ) {
    const query = new URLSearchParams(ids.map((id) => ["id", id]));
    query.set("timeline", document.querySelector("tweet-feed")?.dataset.timeline ?? "");
    let pause = PAUSE_MS;
    for (const id of ids) stale.delete(id);
    await askForCards(`/tweets/cards?${query}`, (html) => keepingPlace(() => ids.forEach((id) => settle(id, html)))).catch(({ status }) => {
      if (status < 500 && status !== 429) return; // asking again would not help
      for (const id of ids) stale.add(id);
      pause = status === 429 ? RETRY_MS * 15 : RETRY_MS;
    });
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
  isRefreshing = false;
}

function settle(id, html) {
  const [fresh] = cardsOf(id, html);
  if (!fresh) return cardsOf(id).forEach((card) => dropCard(card, gettext("This tweet is not available.")));
  updateActions(fresh);
  updateContent(fresh);
  for (const card of cardsOf(id)) {
    card.querySelector("time").textContent = fresh.querySelector("time").textContent;
    if (!isRow(card)) continue;
    if (html.querySelector(`[data-departed="${id}"]`)) dropCard(card, gettext("This tweet is no longer in this timeline."));
    else updateRetweeters(card, fresh);
  }
}

/** Whether the timeline's rule put it here, and not a pin, a like, a reply or a promotion. */
function isRow(card) {
  return card.matches("tweet-feed .card:not(:is(.original, .promoted) *)") && !card.querySelector(".card-context:not([data-by-retweet])");
}

function updateRetweeters(card, fresh) {
  const [old, context] = [card, fresh].map((one) => one.querySelector("[data-by-retweet]"));
  if (!old) return;
  card.dataset.row = fresh.dataset.row;
  if (context) old.replaceWith(context.cloneNode(true));
  else if (cardsOf(card.dataset.tweet).filter(isRow).length > 1) dropCard(card, gettext("This retweet was undone."));
  else vacate(old, Object.assign(document.createElement("div"), { className: "card-context" }));
}

const on = (type, act) => document.addEventListener(type, ({ detail }) => hear(() => act(detail?.id)));
const holding = (selector) => [...document.querySelectorAll(selector)].flatMap((part) => part.closest(".card") ?? []);

on("live:catch-up", () => doubt(allCards()));
on("live:counts", (id) => doubt(cardsOf(id)));
on("live:edit", (id) => doubt(holding(`[data-tweet="${id}"], [data-quoted="${id}"]`)));
on("live:delete", (id) => {
  dropTweet(id);
  doubt(holding(`[data-row="${id}"]`)); // a retweet was undone, but its tweet may belong here anyway
});
addEventListener("scroll", refresh);
document.addEventListener("visibilitychange", refresh);
