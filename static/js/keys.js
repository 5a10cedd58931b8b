// Keyboard shortcuts. `templates/site/keys_list.html` lists them.
import { askForHtml } from "./server.js";
import { report } from "./toast.js";

const IS_OFF = "keys-are-off";
const SECOND_KEY_MS = 1500;
const PLACES = { h: "/home", n: "/notifications", e: "/explore", m: "/messages", l: "/lists", b: "/bookmarks", s: "/settings" };
let goPressedAt = -Infinity;

const currentCard = () => document.activeElement.closest("main .card");

/** From the card that has the focus or, if none has, from the first one on the screen. */
function move(step) {
  const cards = [...document.querySelectorAll("main .card")].filter((card) => card.checkVisibility());
  const place = cards.indexOf(currentCard());
  const top = document.querySelector(".column-header").getBoundingClientRect().bottom;
  const card = place < 0 ? cards.find((card) => card.getBoundingClientRect().bottom > top) : cards[place + step];
  if (!card) return;
  card.tabIndex = -1;
  card.focus({ preventScroll: true });
  card.scrollIntoView({ block: "nearest" });
}

const press = (selector) => () => currentCard()?.querySelector(selector)?.click();

async function showHelp() {
  const dialog = document.body.appendChild(document.createElement("dialog"));
  dialog.addEventListener("close", () => dialog.remove());
  dialog.append(await askForHtml("/keys"));
  dialog.setAttribute("aria-labelledby", "keys-title");
  showSwitch();
  dialog.showModal();
}

function showSwitch() {
  for (const box of document.querySelectorAll("[data-keys-switch]")) {
    box.checked = !localStorage.getItem(IS_OFF);
    box.disabled = false;
  }
}

function search() {
  const box = document.querySelector("main input[name=q]");
  if (box) box.focus();
  else location.assign("/search");
}

const ACTIONS = {
  j: () => move(1),
  k: () => move(-1),
  l: press(".actions .like"),
  r: press(".actions .reply"),
  t: press(".actions .retweet"),
  n: () => document.querySelector(".new-tweet")?.click(),
  g: () => (goPressedAt = performance.now()),
  "/": search,
  ".": () => (document.querySelector(".pill:not([hidden])")?.click(), scrollTo({ top: 0 })),
  "?": () => showHelp().catch(report),
};

function actionFor({ key, target }) {
  if (performance.now() - goPressedAt < SECOND_KEY_MS) {
    goPressedAt = -Infinity;
    const place = key === "p" ? document.querySelector(".nav .me")?.href : PLACES[key];
    return place && (() => location.assign(place));
  }
  if (key === "Enter") return target.matches(".card") && press("[data-permalink]");
  return ACTIONS[key];
}

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.closest("input, textarea, select, video, dialog");
  const isChord = event.ctrlKey || event.metaKey || event.altKey;
  if (isTyping || isChord || !document.querySelector(".app") || localStorage.getItem(IS_OFF)) return;
  const action = actionFor(event);
  if (!action || (event.repeat && !"jk".includes(event.key))) return;
  event.preventDefault();
  action();
});

document.addEventListener("change", ({ target }) => {
  if (!target.matches("[data-keys-switch]")) return;
  if (target.checked) localStorage.removeItem(IS_OFF);
  else localStorage.setItem(IS_OFF, "yes");
});

showSwitch();
