const SHOWN_MS = 4000;
const SHOWN_WITH_A_BUTTON_MS = 10000;
const element = document.getElementById("toast");
let timer;

function hide() {
  if (element.matches(":focus-within, :has(button:hover)")) timer = setTimeout(hide, SHOWN_MS);
  else element.replaceChildren();
}

/** Shows words, or a piece of a page. */
export function toast(message) {
  element.replaceChildren(message);
  clearTimeout(timer);
  timer = setTimeout(hide, element.querySelector("button") ? SHOWN_WITH_A_BUTTON_MS : SHOWN_MS);
}

export const report = (error) => toast(error.message);
