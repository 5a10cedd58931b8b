// Endless scroll: the link to the next page is replaced by that page as it comes near.
import { dropRepeats } from "./cards.js";
import { askForHtml } from "./server.js";

class NextPage extends HTMLElement {
  connectedCallback() {
    this.observer = new IntersectionObserver(
      (entries) => entries.some((entry) => entry.isIntersecting) && this.load(),
      { rootMargin: "800px" },
    );
    this.observer.observe(this);
  }

  disconnectedCallback() {
    this.observer.disconnect();
  }

  async load() {
    this.observer.disconnect();
    const html = await askForHtml(this.querySelector("a").href).catch(() => null);
    if (!html) return; // the link is still there to click
    dropRepeats(html);
    this.replaceWith(html);
  }
}

customElements.define("next-page", NextPage);
