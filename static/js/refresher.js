// Keeps something on the page up to date with the server.

const PATIENCE_MS = 10000;
const RETRY_MS = 3000;
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * Gives a function to call whenever it may be stale. `load` is given a signal for its request.
 * Loads run one at a time, so a slow answer never replaces a newer one, and one that gets no answer
 * is tried again. A hidden page waits: asking would say that its reader is not away.
 */
export function refresher(load, pauseMs) {
  let isStale = false;
  let isLoading = false;

  async function run() {
    if (isLoading) return;
    isLoading = true;
    while (isStale && !document.hidden) {
      isStale = false;
      const hasFailed = await load(AbortSignal.timeout(PATIENCE_MS)).then(() => false, ({ status }) => !(status < 500 && status !== 429));
      isStale ||= hasFailed;
      await sleep(hasFailed ? RETRY_MS : pauseMs);
    }
    isLoading = false;
  }

  document.addEventListener("visibilitychange", run);
  return () => {
    isStale = true;
    run();
  };
}

/** Calls back on these live events, and whenever some may have been missed. */
export function onNews(types, callback) {
  for (const type of [...types, "catch-up"]) document.addEventListener(`live:${type}`, callback);
}
