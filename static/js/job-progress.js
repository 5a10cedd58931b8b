// Keeps a job's progress bar moving, and shows the outcome when the job ends.
import { askForHtml } from "./server.js";

const PAUSE_MS = 1500;

class JobProgress extends HTMLElement {
  connectedCallback() {
    this.timer = setTimeout(() => this.update(), PAUSE_MS);
  }

  disconnectedCallback() {
    clearTimeout(this.timer);
  }

  async update() {
    const answer = await askForHtml(this.getAttribute("src")).catch(() => null);
    if (answer) {
      const fresh = answer.querySelector("job-progress");
      if (!fresh) return location.reload();
      // Only these parts, so that the link keeps the focus.
      for (const part of ["label", "progress", "[data-figures]"]) {
        this.querySelector(part)?.replaceWith(fresh.querySelector(part));
      }
    }
    this.connectedCallback();
  }
}

customElements.define("job-progress", JobProgress);
