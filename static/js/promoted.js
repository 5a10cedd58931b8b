// A promoted tweet's "Why this?" and "Hide", without leaving the page.
import { ask, askForHtml } from "./server.js";
import { report, toast } from "./toast.js";

export async function hidePromotion(button) {
  const done = await (await ask(button.formAction, {})).text();
  const promoted = button.closest(".promoted");
  promoted.nextElementSibling?.querySelector(".names")?.focus({ preventScroll: true });
  promoted.remove();
  toast(done);
}

async function toggleReasons(link) {
  const open = link.closest(".promoted").querySelector(":scope > .reasons");
  if (open) open.remove();
  else link.parentElement.after(await askForHtml(link.href));
  link.ariaExpanded = String(!open);
}

document.addEventListener("click", (event) => {
  const link = event.target.closest(".promoted > header a");
  if (!link) return;
  event.preventDefault();
  toggleReasons(link).catch(report);
});

// No admin has approved the new words.
document.addEventListener("live:edit", ({ detail: { id } }) => {
  document.querySelector(`.promoted:has([data-tweet="${id}"], [data-quoted="${id}"])`)?.remove();
});
