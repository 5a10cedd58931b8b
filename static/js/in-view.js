/** An element whose `load` is called once, when it comes within `margin` of the screen. */
export class LoadedInView extends HTMLElement {
  margin = "0px";

  connectedCallback() {
    this.observer = new IntersectionObserver((entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      this.observer.disconnect();
      // If it fails, its link is still there to click.
      this.load().catch(() => {}).finally(() => (this.dataset.settled = ""));
    }, { rootMargin: this.margin });
    this.observer.observe(this);
  }

  disconnectedCallback() {
    this.observer.disconnect();
  }
}
