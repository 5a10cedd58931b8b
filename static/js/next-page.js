// Endless scroll: the link to the next page is replaced by that page as it comes near.
import { dropRepeats } from "./cards.js";
import { askForCards } from "./catch-up.js";
import { LoadedInView } from "./in-view.js";

class NextPage extends LoadedInView {
  margin = "800px";

  load() {
    return askForCards(this.querySelector("a").href, (html) => {
      dropRepeats(html);
      this.replaceWith(html);
    });
  }
}

customElements.define("next-page", NextPage);

// One that failed while the network was away tries again.
document.addEventListener("live:catch-up", () => {
  for (const failed of document.querySelectorAll("next-page[data-settled]")) {
    delete failed.dataset.settled;
    failed.connectedCallback();
  }
});
