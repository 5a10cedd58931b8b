// The second half of a double click presses nothing. By then the first may have moved another
// row's button under the pointer, or loaded another page, so the server cannot tell it from a wish.

const DOUBLE_TAP_MS = 400;
const SAME_SPOT_PX = 24;
// A plain button, such as "Next photo", only changes the view, and may be pressed quickly.
const ACTS = "a[href], [type=submit], form button:not([type=button]), button[form]";

let last;

/** Safari does not count taps in `detail`. */
function isDoubleTap(event) {
  const isNear = last && Math.hypot(event.clientX - last.clientX, event.clientY - last.clientY) < SAME_SPOT_PX;
  return isNear && event.pointerType === "touch" && event.timeStamp - last.timeStamp < DOUBLE_TAP_MS;
}

function dropSecond(event) {
  if (!event.isTrusted) return;
  const { clientX, clientY, timeStamp } = event;
  const acts = Boolean(event.target.closest(ACTS));
  if ((event.detail > 1 || isDoubleTap(event)) && (last?.acts ?? acts)) {
    event.preventDefault();
    event.stopImmediatePropagation();
  } else {
    last = { clientX, clientY, timeStamp, acts };
  }
}

addEventListener("click", dropSecond, { capture: true });
