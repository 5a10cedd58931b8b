// Asking the server for pieces of pages.

const UNREACHABLE = gettext("The site cannot be reached. Check your connection and try again.");

function asForm(fields) {
  const body = new URLSearchParams(fields);
  body.set("csrfmiddlewaretoken", document.forms.act.csrfmiddlewaretoken.value);
  return body;
}

/** POSTs what needs no answer, even while the page is being left. */
export function beacon(url, fields) {
  navigator.sendBeacon(url, asForm(fields));
}

/** An error whose message can be shown to the reader. It has no `status` if no answer came. */
export function refusal(status, header, text) {
  const hasReason = header("Content-Type")?.startsWith("text/plain");
  return Object.assign(new Error(hasReason ? text : UNREACHABLE), { status, needsSignIn: Boolean(header("X-Sign-In")) });
}

function unreachable() {
  throw new Error(UNREACHABLE);
}

/** GETs, or POSTs the fields. Throws a `refusal`. */
export async function ask(url, fields, signal) {
  const options = { headers: { "X-Requested-With": "fetch" }, signal };
  if (fields) Object.assign(options, { method: "POST", body: asForm(fields) });
  const response = await fetch(url, options).catch(unreachable);
  if (response.ok) return response;
  throw refusal(response.status, (name) => response.headers.get(name), await response.text().catch(unreachable));
}

export function parse(html) {
  return Object.assign(document.createElement("template"), { innerHTML: html }).content;
}

export async function askForHtml(url, fields, signal) {
  return parse(await (await ask(url, fields, signal)).text().catch(unreachable));
}
