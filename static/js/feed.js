// A timeline. New tweets wait behind the pill, so that nothing moves under the reader.
import { cardsOf, dropRepeats } from "./cards.js";
import { askForHtml } from "./server.js";
import { report } from "./toast.js";

// Ids are minted just before their commit, so one can appear below a newer one. Look back 5 s.
const OVERLAP = 5000n * 65536n;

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

  fetchNew() {
    const since = BigInt(this.dataset.newest) - OVERLAP;
    const path = "home" in this.dataset ? "/home/latest" : location.pathname;
    return askForHtml(`${path}?limit=40&since_id=${since > 0n ? since : 0}`);
  }

  /** Asks again for the part of a ranked feed that is below a card. */
  async replaceAfter(card) {
    const stack = card.closest("[role=feed] > *");
    const cursor = stack.dataset.cursor;
    if (!cursor) return;
    const html = await askForHtml(`/home/top?feed=${this.dataset.feed}&max_id=${cursor}`);
    while (stack.nextSibling) stack.nextSibling.remove();
    dropRepeats(html);
    stack.after(html);
  }

  /** Counts what arrived while no socket was listening. */
  async catchUp() {
    const html = await this.fetchNew();
    for (const card of html.querySelectorAll(".card")) this.announce(card.dataset.row, card.dataset.tweet);
  }

  async reveal() {
    const announced = [...this.waiting.keys()];
    const html = await this.fetchNew();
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
