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

/** GETs, or POSTs the fields. Throws an error whose message can be shown to the reader. */
export async function ask(url, fields) {
  const options = { headers: { "X-Requested-With": "fetch" } };
  if (fields) Object.assign(options, { method: "POST", body: asForm(fields) });
  const response = await fetch(url, options).catch(() => null);
  if (response?.ok) return response;
  const hasReason = response?.headers.get("Content-Type")?.startsWith("text/plain");
  throw new Error(hasReason ? await response.text() : UNREACHABLE);
}

export async function askForHtml(url, fields) {
  const template = document.createElement("template");
  template.innerHTML = await (await ask(url, fields)).text();
  return template.content;
}
