// The socket that tells an open page of changes. Each hint becomes a `live:` event on `document`.
//
// `live:catch-up` says that hints may have been missed. It follows a reconnect, Back and the
// network's return, on visitors' pages too. A prompt first connection gives `live:connected` instead.
import "./catch-up.js";
import "./feed.js";

const NOT_SIGNED_IN = 4401;
const LONGEST_PAUSE_MS = 8000;
// A first connection that is this prompt is not worth reading the whole page again.
const PROMPT_MS = 2000;

const [visit] = performance.getEntriesByType("navigation");
const hasSocket = "signedIn" in document.body.dataset && Boolean(document.querySelector(".app"));
let socket;
let retryTimer;
let pause = 500;
let isFirst = true;

const tell = (type, detail) => document.dispatchEvent(new CustomEvent(`live:${type}`, { detail }));

function connect() {
  const url = new URL("/ws/live", location.origin.replace("http", "ws"));
  url.searchParams.set("stream", document.querySelector("tweet-feed")?.dataset.stream ?? "");
  socket = new WebSocket(url);
  socket.onmessage = ({ data }) => receive(JSON.parse(data));
  socket.onclose = ({ code }) => {
    delete document.body.dataset.live;
    isFirst = false;
    if (code === NOT_SIGNED_IN) return;
    pause = Math.min(pause * 2, LONGEST_PAUSE_MS);
    // Spread out, so that a restarted server does not meet every reader at once.
    retryTimer = setTimeout(connect, pause * (0.5 + Math.random() / 2));
  };
}

function disconnect() {
  if (!socket) return;
  clearTimeout(retryTimer);
  socket.onclose = socket.onmessage = null;
  socket.close();
  delete document.body.dataset.live;
}

function receive(message) {
  if (message.type !== "catch_up") return tell(message.type, message);
  pause = 500;
  document.body.dataset.live = "";
  const isPrompt = isFirst && performance.now() - (visit?.responseStart ?? 0) < PROMPT_MS;
  isFirst = false;
  tell(isPrompt ? "connected" : "catch-up");
}

/** A socket can die without a word, so after a break it is not trusted. */
function resume() {
  disconnect();
  if (hasSocket) connect();
  tell("catch-up");
}

if (hasSocket) connect();
addEventListener("online", resume);
// A page with an open socket is not kept for Back.
addEventListener("pagehide", disconnect);
addEventListener("pageshow", ({ persisted }) => {
  if (persisted) resume();
  else if (visit?.type === "back_forward" || document.wasDiscarded) tell("catch-up"); // its HTML may be old
});
