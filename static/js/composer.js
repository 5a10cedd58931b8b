import { updateActions, updateContent } from "./cards.js";
import { ask, askForHtml } from "./server.js";
import { report, toast } from "./toast.js";

const COUNT_DELAY_MS = 350;
const DRAFTED = ["text", "visibility", "warning", "part", "option", "seconds"];
const graphemes = (text) => [...new Intl.Segmenter().segment(text.trim())].length;

class TweetComposer extends HTMLElement {
  /** What the server's count adds to ours: it finds the links, and each counts the same. */
  linkAdjustment = 0;
  /** Who would see it, by visibility, as the server last said. */
  audience = {};

  connectedCallback() {
    this.form = this.querySelector("form");
    this.text = this.counted = this.form.elements.text;
    this.draftKey = `draft:${this.dataset.draft}`;
    this.restoreDraft();
    this.form.addEventListener("input", () => {
      this.dropPrompt();
      this.saveDraft();
      this.count();
    });
    this.form.addEventListener("focusin", ({ target }) => {
      if (!target.matches("[name=text], [name=part]") || target === this.counted) return;
      this.counted = target;
      this.count();
    });
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      if (event.submitter?.name === "add_part") this.addPart().focus();
      else this.post(event.submitter);
    });
    this.form.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) this.form.requestSubmit();
    });
    this.count();
  }

  fields(name) {
    return [...this.form.querySelectorAll(`[name=${name}]`)];
  }

  addPart() {
    const part = Object.assign(document.createElement("textarea"), { name: "part", dir: "auto", placeholder: gettext("And then…") });
    part.ariaLabel = gettext("The next tweet of the thread");
    return this.querySelector("[data-parts]").appendChild(part);
  }

  /** The short composer and the full one share a draft, so each keeps the fields that it lacks. */
  saveDraft() {
    const draft = JSON.parse(sessionStorage.getItem(this.draftKey)) ?? {};
    for (const name of DRAFTED.filter((name) => this.fields(name).length)) draft[name] = this.fields(name).map((field) => field.value);
    sessionStorage.setItem(this.draftKey, JSON.stringify(draft));
  }

  restoreDraft() {
    const draft = JSON.parse(sessionStorage.getItem(this.draftKey));
    if (draft?.text[0]) {
      while (this.querySelector("[data-parts]") && this.fields("part").length < draft.part?.length) this.addPart();
      for (const name of DRAFTED) {
        this.fields(name).forEach((field, index) => {
          field.value = draft[name]?.[index] ?? field.value;
          if (field.value && field.matches("details input")) field.closest("details").open = true;
        });
      }
    }
    this.text.setSelectionRange(this.text.value.length, this.text.value.length);
  }

  count() {
    const text = this.counted.value;
    clearTimeout(this.countTimer);
    if (!/\S\.\S|:\/\//.test(text)) this.linkAdjustment = 0;
    if (/\S\.\S|:\/\//.test(text) || /direct|private/.test(this.form.elements.visibility.value)) {
      this.countTimer = setTimeout(() => this.askForCount(text), COUNT_DELAY_MS);
    }
    this.showCount();
  }

  async askForCount(text) {
    const response = await ask("/compose/length", { text }).catch(() => null);
    if (!response || text !== this.counted.value) return;
    const { length, audience } = await response.json();
    this.linkAdjustment = length - graphemes(text);
    this.audience = audience;
    this.showCount();
  }

  showCount() {
    const warning = this.form.elements.warning?.value ?? "";
    const left = this.dataset.limit - graphemes(this.counted.value) - graphemes(warning) - this.linkAdjustment;
    const counter = this.querySelector("[data-counter]");
    counter.textContent = left;
    counter.classList.toggle("over", left < 0);
    const note = this.querySelector("[data-audience]");
    const audience = this.audience[this.form.elements.visibility.value];
    note.toggleAttribute("data-is-exact", Boolean(audience));
    if (audience) note.textContent = audience;
  }

  /** Its answer holds only for the words that it asked about. */
  dropPrompt() {
    this.querySelector("[data-prompt]")?.remove();
  }

  clear() {
    this.dropPrompt();
    this.form.reset();
    this.querySelector("[data-parts]")?.replaceChildren();
    this.form.elements.key.value = crypto.getRandomValues(new Uint32Array(2)).join("");
    this.counted = this.text;
    this.count();
  }

  async post(submitter) {
    const button = this.querySelector("[data-send]");
    const error = this.querySelector("[data-error]");
    if (button.disabled) return;
    button.disabled = error.hidden = true;
    try {
      const fields = new FormData(this.form);
      if (submitter?.name === "anyway") fields.set("anyway", "1");
      const html = await askForHtml(this.form.action, fields);
      const prompt = html.querySelector("[data-prompt]");
      if (prompt) {
        this.dropPrompt();
        this.querySelector(".composer-tools").after(prompt);
        this.text.focus();
        return prompt.scrollIntoView({ block: "nearest" });
      }
      const outcome = html.querySelector("[data-outcome]")?.textContent;
      const isDirect = this.form.elements.visibility.value === "direct";
      sessionStorage.removeItem(this.draftKey);
      // The dialog and the page behind it may both hold this draft.
      for (const twin of document.querySelectorAll(`[data-draft="${this.dataset.draft}"]`)) twin.clear();
      this.closest("dialog")?.close();
      const [card, parent] = html.querySelectorAll(".card");
      if (this.form.action.endsWith("/edit")) showEdit(card, this);
      else place(card, parent, isDirect);
      if (outcome) toast(outcome);
    } catch (refusal) {
      error.textContent = refusal.message;
      error.hidden = false;
    } finally {
      button.disabled = false;
    }
  }
}

function showEdit(card, composer) {
  if (!composer.closest("dialog")) return location.assign(`/tweets/${card.dataset.tweet}`);
  updateContent(card);
  toast(gettext("Your edit was saved."));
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
    document.dispatchEvent(new CustomEvent("live:message"));
    toast(gettext("Your message was sent."));
  } else {
    toast(parent ? gettext("Your reply was posted.") : gettext("Your tweet was posted."));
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
  openDialog(dialog, link.href).catch(report);
});

customElements.define("tweet-composer", TweetComposer);
