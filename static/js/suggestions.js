// The sidebar's accounts to follow. They are fetched apart from the page, and only once in view.
import { LoadedInView } from "./in-view.js";
import { ask, askForHtml } from "./server.js";
import { toast } from "./toast.js";

class SuggestionPanel extends LoadedInView {
  async load() {
    const html = await askForHtml(this.querySelector(":scope > a").href).catch(() => null);
    if (html) this.querySelector("div").replaceChildren(html); // if not, the link is still there
  }
}

customElements.define("suggestion-panel", SuggestionPanel);

let lastRemoved = [];

export async function dismiss(button) {
  const row = button.closest(".suggestion");
  const [list, place] = [row.parentElement, [...row.parentElement.querySelectorAll(".dismiss")].indexOf(button)];
  toast(await askForHtml(button.formAction, {}));
  const copies = [...document.querySelectorAll(`[data-suggestion="${row.dataset.suggestion}"]`)];
  const panel = copies.map((copy) => copy.closest("suggestion-panel")).find(Boolean);
  lastRemoved = copies.map((copy) => [copy, new Comment()]);
  for (const [copy, mark] of lastRemoved) copy.replaceWith(mark);
  await panel?.load();
  (list.querySelectorAll(".dismiss")[place] ?? list.querySelector(".dismiss"))?.focus({ preventScroll: true });
}

export async function undoDismiss(button) {
  const removed = lastRemoved;
  toast(await ask(button.formAction, { undo: "" }));
  for (const [copy, mark] of removed) mark.replaceWith(copy);
  await document.querySelector("suggestion-panel")?.load();
}
