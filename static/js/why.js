// "Why this tweet?" opens under the tweet. More and Less change the rest of the feed at once.
import { ask, askForHtml } from "./server.js";
import { report, toast } from "./toast.js";

async function toggleReasons(link) {
  const body = link.closest(".card-body");
  const open = body.querySelector(".reasons");
  const html = open ? "" : await askForHtml(link.href);
  body.querySelector(".reasons")?.remove(); // a second press may have opened it meanwhile
  body.append(html);
  link.ariaExpanded = String(!open);
}

async function prefer(form, change) {
  const [feed, card] = [form.closest("tweet-feed"), form.closest(".card")];
  const done = await ask(form.action, { change });
  form.closest(".reasons").remove();
  card.querySelector(".why").ariaExpanded = "false";
  card.querySelector(".why").focus({ preventScroll: true });
  toast(done);
  await feed.replaceAfter(card);
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a.why");
  if (!link) return;
  event.preventDefault();
  toggleReasons(link).catch(report);
});

document.addEventListener("submit", (event) => {
  if (!event.target.matches("tweet-feed [data-prefer]")) return;
  event.preventDefault();
  prefer(event.target, event.submitter.value).catch(report);
});
