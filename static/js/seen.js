// Tells the server which of Home's tweets were scrolled into view, where the reader is in Latest,
// and whose links were followed.
import { beacon } from "./server.js";

const MOST_AT_ONCE = 100;
const POSITION_PAUSE_MS = 3000;
const feed = document.querySelector("tweet-feed[data-home]");
const inView = new Set();
const noted = new Set();
const unsent = [];
// Until the reader does something, what the page opened on may not have been looked at.
let hasBegun = false;
let timer;
let position;
let savedPosition;
let positionTimer;

function send() {
  clearTimeout(timer);
  timer = null;
  while (unsent.length) beacon("/home/seen", { feed: feed.dataset.feed, ids: unsent.splice(0, MOST_AT_ONCE).join(" ") });
}

function savePosition() {
  clearTimeout(positionTimer);
  if (position !== savedPosition) beacon("/home/position", { id: position });
  savedPosition = position;
}

/** The position is the highest card in view. One that several people retweeted has no row to name. */
function notePosition() {
  const hasRow = (card) => card.dataset.row !== card.dataset.tweet || !card.querySelector(".card-context:not(:empty)");
  const card = [...feed.querySelectorAll(".card")].find((card) => inView.has(card) && hasRow(card));
  if (!card || card.dataset.row === position) return;
  position = card.dataset.row;
  clearTimeout(positionTimer);
  positionTimer = setTimeout(savePosition, POSITION_PAUSE_MS);
}

function noteInView() {
  if (!hasBegun) return;
  if (!feed.dataset.feed) notePosition(); // only Top has a stamp
  for (const { dataset: { tweet: id } } of inView) {
    if (!noted.has(id)) unsent.push(id);
    noted.add(id);
  }
  if (unsent.length) timer ??= setTimeout(send, 1000);
}

function begin() {
  hasBegun = true;
  noteInView();
}

if (feed) {
  // The margin keeps out a card of which only an edge shows, however tall the card is.
  const observer = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) inView[isIntersecting ? "add" : "delete"](target);
    noteInView();
  }, { rootMargin: "-60px 0px -80px" });
  const watchCards = () => feed.querySelectorAll(".card:not(.promoted *)").forEach((card) => observer.observe(card));
  new MutationObserver(watchCards).observe(feed.querySelector("[role=feed]"), { childList: true });
  watchCards();
  addEventListener("scroll", begin, { once: true });
  feed.addEventListener("click", begin, { once: true });
  for (const flush of [send, savePosition]) {
    addEventListener("pagehide", flush);
    document.addEventListener("visibilitychange", flush);
  }
}

for (const type of "signedIn" in document.body.dataset ? ["click", "auxclick"] : []) {
  document.addEventListener(type, ({ target }) => {
    const link = target.closest(".card :is(.text a, .link-preview)");
    // A link to another site goes through a short link here.
    if (link?.pathname.startsWith("/l/")) beacon(`/tweets/${link.closest(".card").dataset.tweet}/click`, {});
  });
}
