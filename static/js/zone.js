// Times in the reader's zone. A cookie tells the server; what it cannot know is put right here.
const YEAR = 365 * 24 * 3600;
const cookie = `zone=${Intl.DateTimeFormat().resolvedOptions().timeZone}`;
const exactly = (time) => new Date(time.dateTime).toLocaleString(document.documentElement.lang, { dateStyle: "long", timeStyle: "short" });

if (!document.cookie.split("; ").includes(cookie)) {
  document.cookie = `${cookie}; path=/; max-age=${YEAR}; samesite=lax${location.protocol === "https:" ? "; secure" : ""}`;
  for (const time of document.querySelectorAll("time[data-exact]")) time.textContent = exactly(time);
}

// A card is rendered once for every reader, so its tooltip is made when it is wanted.
document.addEventListener("mouseover", ({ target }) => {
  if (target.matches?.("time[datetime]:not([data-exact])")) target.title = exactly(target);
});
