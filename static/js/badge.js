// The count of unread notifications. A page arrives knowing only whether there may be any.
import { ask } from "./server.js";

// A tweet that takes off sends hints without pause.
const PAUSE_MS = 2000;

const link = document.querySelector('.nav a[href="/notifications"]');
let isStale = false;
let isAsking = false;

function show({ count, label }) {
  link.querySelector(".count")?.remove();
  if (count) link.append(Object.assign(document.createElement("span"), { className: "count", textContent: label }));
  const pill = document.querySelector("[data-new-notifications]");
  if (!pill) return;
  pill.querySelector("span").textContent = interpolate(ngettext("%s new notification", "%s new notifications", count), [label]);
  pill.hidden = !count;
}

async function refresh() {
  if (isAsking) return;
  isAsking = true;
  // A hidden page waits: asking would say that its reader is not away.
  while (isStale && !document.hidden) {
    isStale = false;
    await ask("/notifications/unread").then(JSON.parse).then(show, () => {});
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
  }
  isAsking = false;
}

function recount() {
  isStale = true;
  refresh();
}

if (link) {
  if (link.querySelector(".count")) recount();
  document.addEventListener("live:notified", recount);
  document.addEventListener("live:catch-up", recount);
  document.addEventListener("visibilitychange", refresh);
}
