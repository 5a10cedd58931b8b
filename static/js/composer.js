import { updateActions } from "./cards.js";
import { ask, askForHtml } from "./server.js";
import { toast } from "./toast.js";

const COUNT_DELAY_MS = 350;
const graphemes = (text) => [...new Intl.Segmenter().segment(text)].length;

class TweetComposer extends HTMLElement {
  /** What the server's count adds to ours: it finds the links, and each counts the same. */
  linkAdjustment = 0;

  connectedCallback() {
    this.form = this.querySelector("form");
    this.text = this.form.elements.text;
    this.draftKey = `draft:${this.dataset.draft}`;
    this.restoreDraft();
    this.form.addEventListener("input", () => {
      const draft = { text: this.text.value, visibility: this.form.elements.visibility.value };
      sessionStorage.setItem(this.draftKey, JSON.stringify(draft));
      this.count();
    });
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.post();
    });
    this.text.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) this.form.requestSubmit();
    });
    this.count();
  }

  restoreDraft() {
    const draft = JSON.parse(sessionStorage.getItem(this.draftKey));
    if (draft?.text) {
      this.text.value = draft.text;
      this.form.elements.visibility.value = draft.visibility;
    }
    this.text.setSelectionRange(this.text.value.length, this.text.value.length);
  }

  count() {
    const text = this.text.value.trim();
    clearTimeout(this.countTimer);
    if (/\S\.\S|:\/\//.test(text)) {
      this.countTimer = setTimeout(() => this.askForCount(text), COUNT_DELAY_MS);
    } else {
      this.linkAdjustment = 0;
    }
    this.showCount();
  }

  async askForCount(text) {
    const response = await ask("/compose/length", { text }).catch(() => null);
    if (!response || text !== this.text.value.trim()) return;
    this.linkAdjustment = (await response.json()).length - graphemes(text);
    this.showCount();
  }

  showCount() {
    const left = this.dataset.limit - graphemes(this.text.value.trim()) - this.linkAdjustment;
    const counter = this.querySelector("[data-counter]");
    counter.textContent = left;
    counter.classList.toggle("over", left < 0);
  }

  async post() {
    const button = this.querySelector("button");
    const error = this.querySelector("[data-error]");
    if (button.disabled) return;
    button.disabled = error.hidden = true;
    try {
      const html = await askForHtml(this.form.action, new FormData(this.form));
      const isDirect = this.form.elements.visibility.value === "direct";
      sessionStorage.removeItem(this.draftKey);
      // The dialog and the page behind it may both hold this draft.
      for (const twin of document.querySelectorAll(`[data-draft="${this.dataset.draft}"]`)) {
        twin.form.reset();
        twin.count();
      }
      this.closest("dialog")?.close();
      const [card, parent] = html.querySelectorAll(".card");
      place(card, parent, isDirect);
    } catch (refusal) {
      error.textContent = refusal.message;
      error.hidden = false;
    } finally {
      button.disabled = false;
    }
  }
}

/** Shows a tweet that was just posted. `parent` is what it answers, with its new count. */
function place(card, parent, isDirect) {
  if (parent) updateActions(parent);
  const replies = parent && document.querySelector(`[data-replies-to="${parent.dataset.tweet}"]`);
  const feed = document.querySelector("tweet-feed[data-takes-own]");
  if (replies) {
    const branch = document.createElement("div");
    branch.className = "branch";
    branch.append(card);
    replies.prepend(branch);
  } else if (feed && !parent && !isDirect) {
    feed.addOwn(card);
  } else if (isDirect) {
    toast("Sent to the people it mentions. You will find it on your profile.");
  } else {
    toast(parent ? "Your reply was posted." : "Your tweet was posted.");
  }
}

async function openDialog(dialog, url) {
  dialog.querySelector("[data-body]").replaceChildren(await askForHtml(url));
  dialog.showModal();
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-compose]");
  const dialog = document.getElementById("compose-dialog");
  if (!link || !dialog || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  openDialog(dialog, link.href).catch((error) => toast(error.message));
});

customElements.define("tweet-composer", TweetComposer);
