// A promoted tweet's "Why this?" and "Hide", without leaving the page.
import { ask, askForHtml } from "./server.js";
import { report, toast } from "./toast.js";

export async function hidePromotion(button) {
  const done = await ask(button.formAction, {});
  const promoted = button.closest(".promoted");
  promoted.nextElementSibling?.querySelector(".names")?.focus({ preventScroll: true });
  promoted.remove();
  toast(done);
}

async function toggleReasons(link) {
  const open = link.closest(".promoted").querySelector(":scope > .reasons");
  const html = open ? "" : await askForHtml(link.href);
  link.closest(".promoted").querySelector(":scope > .reasons")?.remove(); // a second press may have opened it meanwhile
  link.parentElement.after(html);
  link.ariaExpanded = String(!open);
}

document.addEventListener("click", (event) => {
  const link = event.target.closest(".promoted > header a");
  if (!link) return;
  event.preventDefault();
  toggleReasons(link).catch(report);
});
