// The moderators' queue: ticking every case, and moving by keyboard.
const cases = [...document.querySelectorAll(".case")];
const tickOf = (card) => card.querySelector('[form="bulk"]');

const all = document.querySelector("[data-all]");
if (all) {
  all.parentElement.hidden = document.querySelector("[data-keys]").hidden = false;
  all.addEventListener("change", () => cases.forEach((card) => (tickOf(card).checked = all.checked)));
}

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches('textarea, select, input:not([type="checkbox"])');
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  const card = event.target.closest(".case");
  const step = { j: 1, k: -1 }[event.key];
  if (step) cases[cases.indexOf(card) + step]?.focus();
  else if (card && event.key === "x") tickOf(card).click();
  else if (card && event.key === "o") card.querySelector(".open").click();
});
