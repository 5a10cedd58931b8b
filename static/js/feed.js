// A timeline. New tweets wait behind the pill, so that nothing moves under the reader.
import { cardsOf, dropRepeats } from "./cards.js";
import { askForCards, hear } from "./catch-up.js";
import { report } from "./toast.js";

// Ids are minted just before their commit, so one can appear below a newer one. Look back 5 s.
const OVERLAP = 5000n * 65536n;
const RETRY_MS = 4000;

class TweetFeed extends HTMLElement {
  /** The tweet that each waiting row shows, by the row's id. Retweets make the two differ. */
  waiting = new Map();

  connectedCallback() {
    this.list = this.querySelector("[role=feed]");
    this.pill = this.querySelector(".pill");
    this.pill.addEventListener("click", () => this.reveal().catch(report));
  }

  has(id) {
    return cardsOf(id, this).length > 0;
  }

  announce(row, shown) {
    if (!this.has(shown)) this.waiting.set(row, shown);
    this.showPill();
    if (this.waiting.size && !this.querySelector(".card")) this.reveal().catch(() => {});
  }

  forget(id) {
    for (const [row, shown] of this.waiting) {
      if (row === id || shown === id) this.waiting.delete(row);
    }
    this.showPill();
  }

  addOwn(card) {
    if (!this.has(card.dataset.tweet)) this.list.prepend(card);
    this.forget(card.dataset.tweet);
  }

  showPill() {
    const count = new Set(this.waiting.values()).size;
    this.pill.hidden = count === 0;
    this.pill.lastElementChild.textContent = interpolate(ngettext("%s new tweet", "%s new tweets", count), [count]);
  }

  askForNew(use) {
    const since = BigInt(this.dataset.newest) - OVERLAP;
    const path = "home" in this.dataset ? "/home/latest" : location.pathname;
    return askForCards(`${path}?limit=40&since_id=${since > 0n ? since : 0}`, use);
  }

  /** Asks again for the part of a ranked feed that is below a card. */
  async replaceAfter(card) {
    const stack = card.closest("[role=feed] > *");
    const cursor = stack.dataset.cursor;
    if (!cursor) return;
    await askForCards(`/home/top?feed=${this.dataset.feed}&max_id=${cursor}`, (html) => {
      while (stack.nextSibling) stack.nextSibling.remove();
      dropRepeats(html);
      stack.after(html);
    });
  }

  /** Counts again what is new: some came, and some went, while no socket was listening. */
  async catchUp() {
    clearTimeout(this.retryTimer);
    const counted = [...this.waiting.keys()];
    const turn = (this.latestTurn = Symbol());
    await this.askForNew((html) => {
      if (turn !== this.latestTurn) return;
      for (const row of counted) this.waiting.delete(row);
      for (const card of html.querySelectorAll(".card")) this.announce(card.dataset.row, card.dataset.tweet);
      this.showPill();
    }).catch(() => {
      if ("live" in document.body.dataset) this.retryTimer = setTimeout(() => this.catchUp(), RETRY_MS);
    });
  }

  reveal() {
    const announced = [...this.waiting.keys()];
    this.revealing ??= this.askForNew((html) => this.showNew(html, announced)).finally(() => (this.revealing = null));
    return this.revealing;
  }

  showNew(html, announced) {
    const newest = html.querySelector("[data-newest]");
    if (html.querySelector("next-page")) {
      if (this.dataset.feed) return location.assign("/home"); // so many are worth ranking
      this.list.replaceChildren(html); // too many to join up with the old ones: start afresh
    } else {
      for (const card of html.querySelectorAll(".card")) cardsOf(card.dataset.tweet, this)[0]?.remove();
      this.list.prepend(html);
    }
    if (newest) this.dataset.newest = newest.dataset.newest;
    for (const [row, shown] of this.waiting) {
      if (announced.includes(row) || this.has(shown)) this.waiting.delete(row);
    }
    this.showPill();
    scrollTo({ top: 0 });
  }
}

customElements.define("tweet-feed", TweetFeed);

const liveFeed = () => document.querySelector('body[data-signed-in] tweet-feed[data-stream]:not([data-stream=""])');

document.addEventListener("live:tweet", ({ detail: { id, shows } }) => liveFeed()?.announce(id, shows));
document.addEventListener("live:delete", ({ detail: { id } }) => hear(() => liveFeed()?.forget(id)));
for (const type of ["live:connected", "live:catch-up"]) document.addEventListener(type, () => liveFeed()?.catchUp());
