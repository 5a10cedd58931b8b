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

export async function dismiss(button) {
  const row = button.closest(".suggestion");
  const [list, place] = [row.parentElement, [...row.parentElement.children].indexOf(row)];
  await ask(button.formAction, {});
  toast(gettext("That account will not be suggested again."));
  const copies = [...document.querySelectorAll(`[data-suggestion="${row.dataset.suggestion}"]`)];
  const panel = copies.map((copy) => copy.closest("suggestion-panel")).find(Boolean);
  for (const copy of copies) copy.remove();
  await panel?.load();
  (list.children[place] ?? list.lastElementChild)?.querySelector(".dismiss")?.focus({ preventScroll: true });
}
