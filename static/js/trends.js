// The sidebar's trends. They are fetched apart from the page, once in view, and kept for a moment.
import { LoadedInView } from "./in-view.js";
import { ask } from "./server.js";

const KEPT_MS = 30_000;

class TrendPanel extends LoadedInView {
  async load() {
    const name = `trends:${document.querySelector(".nav .me")?.pathname ?? ""}`;
    let kept = JSON.parse(sessionStorage.getItem(name));
    if (!kept || Date.now() - kept.at > KEPT_MS) {
      kept = { at: Date.now(), html: await ask("/explore") };
      sessionStorage.setItem(name, JSON.stringify(kept));
    }
    this.querySelector("div").innerHTML = kept.html;
  }
}

customElements.define("trend-panel", TrendPanel);
