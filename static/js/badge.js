// The counts of unread notifications and chats. A page arrives knowing only whether there may be any.
import { onNews, refresher } from "./refresher.js";
import { ask } from "./server.js";

// A tweet that takes off sends hints without pause.
const PAUSE_MS = 2000;

function showPill({ count, label }) {
  const pill = document.querySelector("[data-new-notifications]");
  if (!pill) return;
  pill.querySelector("span").textContent = interpolate(ngettext("%s new notification", "%s new notifications", count), [label]);
  pill.hidden = !count;
}

function badge(link, news, alsoShow) {
  const recount = refresher(async (signal) => {
    const unread = JSON.parse(await ask(`${link.pathname}/unread`, null, signal));
    link.querySelector(".count")?.remove();
    if (unread.count) link.append(Object.assign(document.createElement("span"), { className: "count", textContent: unread.label }));
    alsoShow?.(unread);
  }, PAUSE_MS);
  const recountIfShown = () => link.querySelector(".count") && recount();
  recountIfShown();
  onNews([news], recount);
  return recountIfShown;
}

const bell = document.querySelector('.nav a[href="/notifications"]');
if (bell) {
  badge(bell, "notified", showPill);
  const mayHaveFallen = badge(document.querySelector('.nav a[href="/messages"]'), "message");
  // A deletion or a block can take an unread message away, and tells only of the notification.
  for (const type of ["chat:read", "live:notified"]) document.addEventListener(type, mayHaveFallen);
}
