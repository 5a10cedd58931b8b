// Asking the server for pieces of pages.

const UNREACHABLE = gettext("The site cannot be reached. Check your connection and try again.");
const PATIENCE_MS = 20000;
const HEADERS = { "X-Requested-With": "fetch" };

// For each address, the last POST that has had no answer. Its second try carries the same key, so
// the server does it once (web/repeats.py).
const unanswered = new Map();

export const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

function asForm(fields) {
  const body = new URLSearchParams(fields);
  body.set("csrfmiddlewaretoken", document.forms.act.csrfmiddlewaretoken.value);
  return body;
}

/** POSTs what needs no answer, even while the page is being left. */
export function beacon(url, fields) {
  fetch(url, { method: "POST", headers: HEADERS, body: asForm(fields), keepalive: true }).catch(() => {});
}

/** An error whose message can be shown to the reader. It has no `status` if no answer came. */
export function refusal(status, header, text) {
  const hasReason = header("Content-Type")?.startsWith("text/plain");
  return Object.assign(new Error(hasReason ? text : UNREACHABLE), { status, needsSignIn: Boolean(header("X-Sign-In")) });
}

function unreachable() {
  throw new Error(UNREACHABLE);
}

async function request(url, options) {
  const response = await fetch(url, options).catch(unreachable);
  const text = await response.text().catch(unreachable);
  if (response.ok) return text;
  throw refusal(response.status, (name) => response.headers.get(name), text);
}

async function postOnce(url, body, signal) {
  if (unanswered.get(url)?.body !== String(body)) unanswered.set(url, { body: String(body), key: newKey() });
  const act = unanswered.get(url);
  if (act.isUnderWay) throw new Error(gettext("Still working on it…"));
  act.isUnderWay = true;
  try {
    const text = await request(url, { method: "POST", headers: { ...HEADERS, "Idempotency-Key": act.key }, body, signal });
    if (unanswered.get(url) === act) unanswered.delete(url);
    return text;
  } finally {
    act.isUnderWay = false;
  }
}

/** GETs, or POSTs the fields, and gives the answer's text. Throws a `refusal`. */
export function ask(url, fields, signal = AbortSignal.timeout(PATIENCE_MS)) {
  return fields ? postOnce(url, asForm(fields), signal) : request(url, { headers: HEADERS, signal });
}

/** POSTs a question that is too long, or too private, for an address. It changes nothing. */
export function lookUp(url, fields) {
  return request(url, { method: "POST", headers: HEADERS, body: asForm(fields), signal: AbortSignal.timeout(PATIENCE_MS) });
}

export function parse(html) {
  return Object.assign(document.createElement("template"), { innerHTML: html }).content;
}

export async function askForHtml(url, fields, signal) {
  return parse(await ask(url, fields, signal));
}
