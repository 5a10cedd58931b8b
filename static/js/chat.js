// The inbox and an open chat, which follow what arrives. A chat is read only while it is looked at.
import { LoadedInView } from "./in-view.js";
import { onNews, refresher } from "./refresher.js";
import { ask, askForHtml } from "./server.js";

const PAUSE_MS = 300;
const NEAR_THE_END_PX = 120;
// A block or a deletion tells only of notifications. One may also come before the socket is open.
const NEWS = ["message", "notified", "connected"];
const idOf = (bubble) => BigInt(bubble.dataset.id);
const bubblesIn = (within) => [...within.querySelectorAll(".bubble")];

class ChatLog extends HTMLElement {
  connectedCallback() {
    this.scroller = this.parentElement;
    this.box = this.scroller.nextElementSibling;
    // Every message up to this one is here, or behind "Earlier messages". One's own may come ahead.
    this.completeTo = bubblesIn(this).map(idOf).at(-1) ?? 0n;
    this.markRead = refresher((signal) => this.tellOfReading(signal), PAUSE_MS);
    this.refresh = refresher((signal) => this.load(signal), PAUSE_MS);
    onNews(NEWS, this.refresh);
    this.scroller.addEventListener("scroll", this.markRead, { passive: true });
    this.markRead();
    this.box.addEventListener("keydown", (event) => this.onKey(event));
  }

  /** With a keyboard, Enter sends and Shift+Enter starts a line. */
  onKey(event) {
    const isPlain = !(event.shiftKey || event.ctrlKey || event.metaKey || event.altKey || event.isComposing);
    if (event.key !== "Enter" || event.target.name !== "text" || !isPlain || matchMedia("(pointer: coarse)").matches) return;
    event.preventDefault();
    if (event.target.value.trim() || this.box.querySelector(".tile")) event.target.form.requestSubmit();
  }

  async tellOfReading(signal) {
    const state = this.querySelector("[data-state]");
    const { unreadTo } = state.dataset;
    if (!unreadTo || this.scroller.scrollTop < -NEAR_THE_END_PX) return;
    await ask(`${this.dataset.path}/read?up_to=${unreadTo}`, {}, signal);
    delete state.dataset.unreadTo;
    document.dispatchEvent(new CustomEvent("chat:read")); // the socket may not be open yet to say so
  }

  /** Takes in the newest page. Bubbles that stay are left alone, as one may be playing or selected. */
  async load(signal) {
    const shown = bubblesIn(this); // not one that is sent meanwhile, which the answer may lack
    const html = await askForHtml(this.dataset.path, null, signal);
    const fresh = bubblesIn(html);
    const ids = fresh.map(idOf);
    const earlier = html.querySelector("earlier-messages");
    const startsAfresh = !earlier || ids[0] > this.completeTo; // or there would be a gap
    for (const bubble of shown) {
      const isGone = !ids.includes(idOf(bubble)) && (startsAfresh || idOf(bubble) > ids[0]);
      if (isGone || !bubble.querySelector(".card")) bubble.remove();
    }
    if (startsAfresh || !this.querySelector("earlier-messages, .bubble")) {
      this.querySelector("earlier-messages")?.remove();
      if (earlier) this.prepend(earlier);
    }
    for (const bubble of fresh) this.insert(bubble);
    this.completeTo = ids.at(-1) ?? 0n;
    const state = html.querySelector("[data-state]");
    this.querySelector("[data-state]").replaceWith(state);
    this.box.querySelector("[data-reach]").replaceWith(state.content);
    this.markRead();
  }

  insert(bubble) {
    const next = bubblesIn(this).find((other) => idOf(other) >= idOf(bubble));
    if (next?.dataset.id !== bubble.dataset.id) (next ?? this.querySelector(".chat-start")).before(bubble);
  }

  addOwn(card) {
    const bubble = Object.assign(document.createElement("div"), { className: "bubble own" });
    bubble.dataset.id = card.dataset.tweet;
    bubble.append(card);
    this.insert(bubble);
    this.scroller.scrollTop = 0;
    this.box.querySelector("[name=text]").focus({ preventScroll: true });
  }
}

class EarlierMessages extends LoadedInView {
  async load() {
    const html = await askForHtml(this.querySelector("a").href);
    const log = this.closest("chat-log");
    if (log) for (const bubble of bubblesIn(html)) log.insert(bubble);
    this.replaceWith(log ? (html.querySelector("earlier-messages") ?? "") : html);
  }
}

customElements.define("chat-log", ChatLog);
customElements.define("earlier-messages", EarlierMessages);

/** Chats below the first page stay, so that the reader keeps their place. */
async function loadInbox(inbox, signal) {
  const html = await askForHtml("/messages", null, signal);
  const focused = document.activeElement.closest(".chat")?.pathname;
  const fresh = [...html.querySelectorAll(".chat")];
  const isBelow = (row) => BigInt(row.dataset.place) < BigInt(fresh.at(-1).dataset.place) && !fresh.some(({ href }) => href === row.href);
  const below = html.querySelector("next-page") ? [...inbox.querySelectorAll(".chat")].filter(isBelow) : [];
  const next = inbox.querySelector("next-page");
  if (below.length && inbox.querySelector(`[data-place="${fresh.at(-1).dataset.place}"]`)) html.querySelector("next-page").replaceWith(...below, next ?? "");
  inbox.replaceChildren(html);
  if (focused) inbox.querySelector(`[href="${focused}"]`)?.focus({ preventScroll: true });
}

const inbox = document.querySelector("[data-inbox]");
if (inbox) onNews(NEWS, refresher((signal) => loadInbox(inbox, signal), PAUSE_MS));
