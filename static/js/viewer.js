// Opens a tweet's photos over the page, and starts its video. Without a script, a photo is a link
// to its file. The open viewer is a step in the history, so that Back closes it.

const SWIPE_PX = 50;
const button = (label, icon, mark) =>
  `<button class="icon-button" aria-label="${label}" ${mark}><svg class="icon" aria-hidden="true"><use href="#i-${icon}"/></svg></button>`;

function view(links, index) {
  const dialog = document.createElement("dialog");
  dialog.className = "viewer";
  dialog.ariaLabel = gettext("Photo viewer");
  dialog.innerHTML = `${button(gettext("Close"), "x", "data-close")}<img draggable="false"><p dir="auto" aria-live="polite"></p>`;
  if (links.length > 1) {
    dialog.innerHTML += button(gettext("Previous photo"), "arrow-left", 'data-step="-1"') + button(gettext("Next photo"), "arrow-left", 'data-step="1"');
  }
  const picture = dialog.querySelector("img");

  function step(by) {
    index = (index + by + links.length) % links.length;
    const { alt, title, src } = links[index].querySelector("img");
    const { href } = links[index];
    // The preview is already here, and stands in until the whole photo is.
    Object.assign(picture, { alt, src });
    const whole = Object.assign(new Image(), { src: href });
    whole.onload = () => href === links[index].href && (picture.src = href);
    const place = links.length > 1 ? interpolate(gettext("%(place)s of %(count)s"), { place: index + 1, count: links.length }, true) : "";
    dialog.querySelector("p").textContent = [place, title].filter(Boolean).join(" · ");
  }

  dialog.addEventListener("keydown", (event) => {
    event.stopPropagation(); // the page's own keys are off meanwhile
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (by) step(by);
  });
  let touchedAt;
  picture.addEventListener("pointerdown", (event) => (touchedAt = event.clientX));
  picture.addEventListener("pointerup", (event) => {
    const moved = touchedAt - event.clientX;
    if (Math.abs(moved) > SWIPE_PX) step(Math.sign(moved));
  });
  dialog.addEventListener("click", ({ target }) => {
    const by = target.closest("[data-step]")?.dataset.step;
    if (by) step(Number(by));
    else if (target === dialog || target.closest("[data-close]")) dialog.close();
  });
  dialog.addEventListener("close", () => {
    dialog.remove();
    if (history.state?.isViewer) history.back();
    links[index].focus({ preventScroll: true });
  });
  step(0);
  document.body.append(dialog);
  dialog.showModal();
  history.pushState({ ...history.state, isViewer: true }, "");
}

/** Forward, or a reload, can come to the viewer's step while no viewer is open. */
function followHistory() {
  const dialog = document.querySelector(".viewer");
  if (!history.state?.isViewer) dialog?.close();
  else if (!dialog) history.replaceState({ ...history.state, isViewer: false }, "");
}

addEventListener("popstate", followHistory);
followHistory();

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-view]");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const links = [...link.closest(".gallery").querySelectorAll("a[data-view]")];
  view(links, links.indexOf(link));
});

// Until a video has begun, browsers take a tap only on their own small button. So a cover lies over
// its picture (see tweets.css), and a tap on that lands on the frame.
document.addEventListener("click", (event) => {
  const video = event.target.matches(".frame") && event.target.querySelector("video");
  if (!video) return;
  event.stopPropagation(); // or the tweet would open
  video.dataset.begun = "";
  video.play().catch(() => {}); // its own controls show what went wrong
}, { capture: true });
document.addEventListener("play", ({ target }) => (target.dataset.begun = ""), { capture: true });
