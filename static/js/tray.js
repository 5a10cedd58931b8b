// The composer's attachments. Each file is uploaded as soon as it is chosen, pasted or dropped.
import { ask, askForHtml } from "./server.js";

const MOST = 4;
const MB = 1024 * 1024;
const POLL_MS = 1000;
const FOCUS_STEPS = { ArrowLeft: [-0.1, 0], ArrowRight: [0.1, 0], ArrowUp: [0, 0.1], ArrowDown: [0, -0.1] };
const urlOf = (id) => `/compose/media/${id}`;
const focusOf = (tile) => tile.querySelector('[name^="focus-"]');

/** With XMLHttpRequest, since `fetch` cannot tell how much has been sent. */
function upload(file, onProgress) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", "/compose/media");
    request.setRequestHeader("X-Requested-With", "fetch");
    request.upload.onprogress = ({ loaded, total }) => onProgress(Math.round((100 * loaded) / total));
    request.onloadend = () => {
      if (request.status === 200) return resolve(request.responseText);
      const hasReason = request.getResponseHeader("Content-Type")?.startsWith("text/plain");
      reject(new Error(hasReason ? request.responseText : gettext("It could not be uploaded. Try again.")));
    };
    const body = new FormData();
    body.set("csrfmiddlewaretoken", document.forms.act.csrfmiddlewaretoken.value);
    body.set("file", file);
    request.send(body);
  });
}

class MediaTray extends HTMLElement {
  connectedCallback() {
    this.form = this.closest("form");
    this.tiles = this.querySelector("[data-tiles]");
    this.sensitive = this.querySelector('[name="sensitive"]');
    const { draft } = this.closest("[data-draft]").dataset;
    this.draftKey = `media:${draft}`;
    this.isEdit = this.form.action.endsWith("/edit");
    this.listenForFiles();
    this.addEventListener("click", (event) => this.onClick(event));
    this.addEventListener("keydown", (event) => this.onKey(event));
    this.addEventListener("input", () => this.remember());
    this.form.addEventListener("reset", () => {
      this.tiles.replaceChildren();
      sessionStorage.removeItem(this.draftKey);
    });
    // Before the composer's own listener, which would post without them.
    this.form.addEventListener("submit", (event) => this.holdWhileBusy(event), { capture: true });
    for (const tile of this.tiles.children) this.settle(tile);
    if (!this.tiles.children.length && !this.isEdit) this.restore();
  }

  listenForFiles() {
    const input = this.querySelector('[type="file"]');
    input.removeAttribute("name");
    this.form.querySelector("[data-attach]").addEventListener("click", () => input.click());
    input.addEventListener("change", () => {
      this.add([...input.files]);
      input.value = "";
    });
    for (const type of ["paste", "drop"]) {
      this.form.addEventListener(type, (event) => {
        const { files } = event.clipboardData ?? event.dataTransfer;
        this.form.classList.remove("dropping");
        if (!files.length) return;
        event.preventDefault();
        this.add([...files]);
      });
    }
    this.form.addEventListener("dragover", (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      this.form.classList.add("dropping");
    });
    this.form.addEventListener("dragleave", () => this.form.classList.remove("dropping"));
  }

  say(message) {
    Object.assign(this.form.querySelector("[data-error]"), { textContent: message, hidden: !message });
  }

  holdWhileBusy(event) {
    if (!this.querySelector("[data-waiting]")) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    this.say(gettext("An attachment is not ready yet. Try again in a moment."));
  }

  add(files) {
    this.say("");
    for (const file of files) {
      const [limit, tooBig] = file.type.startsWith("image/")
        ? [16, gettext("A picture can be at most %s MB.")]
        : [100, gettext("A video can be at most %s MB.")];
      if (this.tiles.children.length >= MOST) this.say(interpolate(gettext("A tweet can have at most %s photos, or one video."), [MOST]));
      else if (file.size > limit * MB) this.say(`${file.name}: ${interpolate(tooBig, [limit])}`);
      else this.send(file);
    }
  }

  /** Holds a tile's place, so that files keep the order in which they were chosen. */
  reserve() {
    this.tiles.insertAdjacentHTML("beforeend", '<div class="tile" data-waiting><p class="help"></p></div>');
    this.tiles.lastElementChild.firstChild.textContent = gettext("Loading…");
    return this.tiles.lastElementChild;
  }

  async send(file) {
    const place = this.reserve();
    try {
      const html = await upload(file, (percent) => (place.firstChild.textContent = interpolate(gettext("Uploading %s: %s"), [file.name, `${percent}%`])));
      place.insertAdjacentHTML("afterend", html);
      this.settle(place.nextElementSibling);
    } catch (refusal) {
      this.say(`${file.name}: ${refusal.message}`);
    }
    place.remove();
    this.remember();
  }

  /** Shows a tile's focal point, and asks after its video until that is ready. */
  async settle(tile) {
    this.setFocus(tile, ...focusOf(tile).value.split(",").map(Number));
    while ("waiting" in tile.dataset) {
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      if (!tile.isConnected) return;
      try {
        if ((await askForHtml(urlOf(tile.dataset.media))).querySelector("[data-waiting]")) continue;
        tile.querySelector("[role=status]").textContent = gettext("The video is ready.");
      } catch (refusal) {
        tile.querySelector("[role=status]").textContent = refusal.message;
      }
      delete tile.dataset.waiting;
    }
  }

  setFocus(tile, ...point) {
    const [x, y] = point.map((at) => Math.max(-1, Math.min(1, at)));
    focusOf(tile).value = `${x.toFixed(2)},${y.toFixed(2)}`;
    Object.assign(tile.querySelector(".spot i").style, { left: `${50 + 50 * x}%`, top: `${50 - 50 * y}%` });
  }

  onClick({ target, clientX, clientY, detail }) {
    const tile = target.closest(".tile");
    if (target.closest("[data-remove]")) {
      tile.remove();
      this.form.elements.text.focus();
      ask(urlOf(tile.dataset.media), {}).catch(() => {}); // one that is on a tweet stays there
    } else if (target.closest(".spot") && detail) {
      const box = tile.querySelector("img").getBoundingClientRect();
      this.setFocus(tile, (2 * (clientX - box.left)) / box.width - 1, 1 - (2 * (clientY - box.top)) / box.height);
    }
    this.remember();
  }

  onKey(event) {
    const step = event.target.matches(".spot") && FOCUS_STEPS[event.key];
    if (!step) return;
    event.preventDefault();
    const tile = event.target.closest(".tile");
    this.setFocus(tile, ...focusOf(tile).value.split(",").map((at, axis) => Number(at) + step[axis]));
    this.remember();
  }

  remember() {
    if (this.isEdit) return;
    const tiles = [...this.querySelectorAll("[data-media]")].map((tile) => ({
      id: tile.dataset.media,
      description: tile.querySelector("textarea").value,
      focus: focusOf(tile).value,
    }));
    sessionStorage.setItem(this.draftKey, JSON.stringify({ tiles, sensitive: this.sensitive.checked }));
  }

  restore() {
    const draft = JSON.parse(sessionStorage.getItem(this.draftKey));
    draft?.tiles.forEach(async ({ id, description, focus }) => {
      const place = this.reserve();
      const tile = (await askForHtml(urlOf(id)).catch(() => null))?.querySelector(".tile");
      if (!tile) return place.remove();
      tile.querySelector("textarea").value = description;
      focusOf(tile).value = focus;
      this.sensitive.checked = draft.sensitive;
      place.replaceWith(tile);
      this.settle(tile);
    });
  }
}

customElements.define("media-tray", MediaTray);
