// The socket that tells an open page of new and deleted tweets. Other news becomes a `live:` event.
import { removeTweet } from "./cards.js";
import "./feed.js";

const NOT_SIGNED_IN = 4401;
const LONGEST_PAUSE_MS = 8000;

let socket;
let retryTimer;
let pause = 500;

const liveFeed = () => document.querySelector('tweet-feed[data-stream]:not([data-stream=""])');

function connect() {
  const url = new URL("/ws/live", location.origin.replace("http", "ws"));
  url.searchParams.set("stream", liveFeed()?.dataset.stream ?? "");
  socket = new WebSocket(url);
  socket.onmessage = ({ data }) => receive(JSON.parse(data));
  socket.onclose = ({ code }) => {
    delete document.body.dataset.live;
    if (code === NOT_SIGNED_IN) return;
    pause = Math.min(pause * 2, LONGEST_PAUSE_MS);
    // Spread out, so that a restarted server does not meet every reader at once.
    retryTimer = setTimeout(connect, pause * (0.5 + Math.random() / 2));
  };
}

function receive(message) {
  if (message.type === "catch_up") {
    pause = 500;
    document.body.dataset.live = "";
    catchUp();
    document.dispatchEvent(new CustomEvent("live:catch_up", { detail: message })); // badges may be behind too
  } else if (message.type === "tweet") {
    liveFeed()?.announce(message.id, message.shows);
  } else if (message.type === "delete") {
    liveFeed()?.forget(message.id);
    removeTweet(message.id);
  } else {
    document.dispatchEvent(new CustomEvent(`live:${message.type}`, { detail: message }));
  }
}

function catchUp() {
  liveFeed()?.catchUp().catch(() => {
    if (socket.readyState === WebSocket.OPEN) setTimeout(catchUp, LONGEST_PAUSE_MS / 2);
  });
}

if ("signedIn" in document.body.dataset && document.querySelector(".app")) {
  connect();
  // A page with an open socket is not kept for Back, and would lose its place.
  addEventListener("pagehide", () => {
    clearTimeout(retryTimer);
    socket.onclose = null;
    socket.close();
  });
  addEventListener("pageshow", (event) => event.persisted && connect());
}
