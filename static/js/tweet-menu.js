// A tweet's menu, its poll, and changes to it that happen elsewhere.
import { cardsOf, updateContent } from "./cards.js";
import { ask, askForHtml } from "./server.js";
import { report, toast } from "./toast.js";

function closeMenu() {
  const menu = document.querySelector(".card .tweet-menu");
  if (menu?.contains(document.activeElement)) menu.closest(".card").querySelector(".open-menu").focus();
  menu?.remove();
  return menu;
}

async function openMenu(link) {
  link.closest(".card-body").append(await askForHtml(link.href));
  link.closest(".card").querySelector(".tweet-menu > *").focus();
}

export async function changeTweet(button) {
  const request = ask(button.formAction, { change: button.value });
  closeMenu();
  toast(await request);
}

export async function vote(button) {
  const html = await askForHtml(button.formAction, new FormData(button.form, button));
  updateContent(html.querySelector(".card"));
}

document.addEventListener("click", (event) => {
  if (event.target.closest(".tweet-menu button")) return;
  const link = event.target.closest("body[data-signed-in] .open-menu");
  const wasOpen = link?.closest(".card").querySelector(".tweet-menu");
  closeMenu();
  if (!link) return;
  event.preventDefault();
  if (!wasOpen) openMenu(link).catch(report);
});

document.addEventListener("keydown", (event) => event.key === "Escape" && closeMenu());

document.addEventListener("live:edit", async ({ detail: { id } }) => {
  const quoting = [...document.querySelectorAll(`[data-quoted="${id}"]`)].map((quote) => quote.closest(".card"));
  for (const shown of new Set([...cardsOf(id), ...quoting].map((card) => card.dataset.tweet))) {
    const html = await askForHtml(`/tweets/${shown}/card`).catch(() => null);
    if (html) updateContent(html.querySelector(".card"));
  }
});

document.addEventListener("live:message", async () => {
  const list = document.querySelector("[data-messages]");
  const html = list && (await askForHtml(location.pathname).catch(() => null));
  if (html) list.replaceChildren(html);
});
