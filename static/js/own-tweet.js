import { cardsOf, updateActions } from "./cards.js";
import { toast } from "./toast.js";

/** Shows a tweet that was just posted. `parent` is what it answers, with its new count. */
export function place(card, parent, isDirect) {
  if (parent) updateActions(parent);
  const replies = parent && document.querySelector(`[data-replies-to="${parent.dataset.tweet}"]`);
  const feed = document.querySelector("tweet-feed[data-takes-own]");
  if (replies) {
    const branch = document.createElement("div");
    branch.className = "branch";
    branch.append(card);
    if (!cardsOf(card.dataset.tweet, replies).length) replies.prepend(branch); // it may be a resend
  } else if (feed && !parent && !isDirect) {
    feed.addOwn(card);
  } else if (isDirect) {
    document.dispatchEvent(new CustomEvent("live:message"));
    toast(gettext("Your message was sent."));
  } else {
    toast(parent ? gettext("Your reply was posted.") : gettext("Your tweet was posted."));
  }
}
