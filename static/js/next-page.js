// Endless scroll: the link to the next page is replaced by that page as it comes near.
import { dropRepeats } from "./cards.js";
import { LoadedInView } from "./in-view.js";
import { askForHtml } from "./server.js";

class NextPage extends LoadedInView {
  margin = "800px";

  async load() {
    const html = await askForHtml(this.querySelector("a").href);
    dropRepeats(html);
    this.replaceWith(html);
  }
}

customElements.define("next-page", NextPage);
