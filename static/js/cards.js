// Changes to tweets that are already on the page.

export function cardsOf(id, within = document) {
  return [...within.querySelectorAll(`.card[data-tweet="${id}"]`)];
}

/** Takes out of a new page the tweets that an earlier one has shown, unless a reply needs them. */
export function dropRepeats(html) {
  const within = document.querySelector("tweet-feed") ?? document;
  for (const card of html.querySelectorAll(".card")) {
    if (!card.closest(".original") && cardsOf(card.dataset.tweet, within).some((old) => !old.closest(".promoted"))) card.remove();
  }
}

/** Gives every copy of a tweet the counts and buttons of a fresh card. */
export function updateActions(fresh) {
  for (const card of cardsOf(fresh.dataset.tweet)) {
    const old = card.querySelector(".actions");
    const focused = [...old.children].indexOf(document.activeElement);
    const actions = fresh.querySelector(".actions").cloneNode(true);
    old.replaceWith(actions);
    actions.children[focused]?.focus({ preventScroll: true });
  }
}

/** The same for what it says. A content warning that was opened stays open. */
export function updateContent(fresh) {
  for (const card of cardsOf(fresh.dataset.tweet)) {
    const content = fresh.querySelector(".content").cloneNode(true);
    if (card.querySelector(".content > [open]")) content.querySelector(":scope > details")?.setAttribute("open", "");
    card.querySelector(".content").replaceWith(content);
  }
}

/** In a thread, a deleted tweet leaves a note, so that its replies still make sense. */
export function removeTweet(id) {
  for (const card of document.querySelectorAll(`[data-tweet="${id}"], [data-row="${id}"], [data-quoted="${id}"]`)) {
    if (!card.closest(".thread, .answered, .quote")) {
      card.remove();
      continue;
    }
    const note = document.createElement("p");
    note.className = "unavailable";
    note.textContent = gettext("This tweet was deleted.");
    card.replaceWith(note);
  }
}
