// The switch in settings that subscribes this browser to pushes.
import { ask } from "./server.js";
import { toast } from "./toast.js";

const SCOPE = "/notifications/";
const box = document.querySelector("[data-push-key]");

async function activeWorker() {
  const registration = await navigator.serviceWorker.register(`${SCOPE}worker.js`);
  const worker = registration.active ?? registration.waiting ?? registration.installing;
  while (!["activated", "redundant"].includes(worker.state)) {
    await new Promise((resolve) => worker.addEventListener("statechange", resolve, { once: true }));
  }
  return registration;
}

async function leave() {
  const registration = await navigator.serviceWorker.getRegistration(SCOPE);
  await (await registration?.pushManager.getSubscription())?.unsubscribe();
}

async function turnOn() {
  if ((await Notification.requestPermission()) !== "granted") {
    throw new Error(gettext("This browser’s settings do not allow notifications from this site."));
  }
  await leave(); // an old subscription may be another account's, or for another key
  const { pushManager } = await activeWorker();
  const options = { userVisibleOnly: true, applicationServerKey: box.dataset.pushKey.replaceAll("=", "") };
  const { endpoint, keys } = (await pushManager.subscribe(options)).toJSON();
  await ask("/settings/push", { endpoint, ...keys });
}

async function turnOff() {
  await ask("/settings/push", {});
  await leave().catch(() => {}); // the site has forgotten it, which is enough
}

if ("serviceWorker" in navigator && "PushManager" in window) {
  box.disabled = false;
  box.checked &&= Notification.permission === "granted";
  let last = Promise.resolve();
  box.addEventListener("change", () => {
    const isOn = box.checked;
    last = last.then(isOn ? turnOn : turnOff).then(
      () => toast(isOn ? gettext("Push is on in this browser.") : gettext("Push is off in this browser.")),
      (error) => {
        box.checked = !isOn;
        toast(error.message);
      },
    );
  });
}
