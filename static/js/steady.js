// Changing the page without moving what the reader is looking at.

const isOnScreen = ({ top, bottom }) => bottom > 0 && top < innerHeight;

/** The cards on the screen, each with its place. Those whose top shows come first. */
export function landmarks() {
  const shown = [...document.querySelectorAll("main .card")]
    .filter((card) => !card.closest("details:not([open])"))
    .map((card) => ({ card, box: card.getBoundingClientRect() }))
    .filter(({ box }) => isOnScreen(box));
  return shown.sort((a, b) => (a.box.top < 0) - (b.box.top < 0));
}

/** Not every browser makes up for a change above the screen. */
export function keepingPlace(change) {
  const before = landmarks();
  change();
  const { card, box } = before.find(({ card }) => card.isConnected) ?? {};
  const moved = card ? card.getBoundingClientRect().top - box.top : 0;
  if (Math.abs(moved) >= 1) scrollBy(0, moved);
}

const passing = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    if (isIntersecting) continue;
    passing.unobserve(target);
    keepingPlace(() => release(target));
  }
});

/** Gives up the room that a stand-in held. */
export function release(standIn) {
  standIn.removeAttribute("style");
  standIn.classList.remove("stand-in");
  if (!("stays" in standIn.dataset)) standIn.remove();
}

/** Takes an element away. While its place is on the screen, `standIn` holds that open. */
export function vacate(element, standIn) {
  const box = element.getBoundingClientRect();
  const isWatched = isOnScreen(box) && !document.hidden && !element.parentElement.closest("details:not([open])");
  const hadFocus = element.contains(document.activeElement);
  element.replaceWith(standIn);
  if (!isWatched) return release(standIn);
  standIn.classList.add("stand-in");
  standIn.style.height = `${box.height}px`;
  if (hadFocus) Object.assign(standIn, { tabIndex: -1 }).focus({ preventScroll: true });
  passing.observe(standIn);
}
