// Works out what the user is pointing at, and keeps the app from hearing of it.
import { contains } from "./inspect.js";

const PRESSES = ["pointerdown", "pointerup", "mousedown", "mouseup", "click", "auxclick", "dblclick"];
/** These events keep their default action, such as scrolling. A menu that closes on blur stays open to be pointed at. */
const SILENCED_EVENTS = ["touchstart", "touchend", "blur", "focusout"];

const covers = (element, x, y) => [...element.getClientRects()].some((box) => contains(box, x, y));

export function elementAt(x, y) {
  // A link that is stretched over a card by a pseudo-element is hit everywhere, but is not what the user sees there.
  let element = document.elementsFromPoint(x, y).find((hit) => covers(hit, x, y));
  if (!element || element === document.documentElement) return undefined;
  while (element.ownerSVGElement) element = element.ownerSVGElement;
  // The browser's own search passes over whatever takes no pointer events.
  const isPassedOver = (child) => getComputedStyle(child).pointerEvents === "none" && covers(child, x, y);
  const controls = [...element.querySelectorAll("iframe, embed, object, :disabled")];
  return controls.findLast(isPassedOver) ?? element;
}

/** Listens until `signal` aborts. `onHover` gets a function, because scrolling changes what lies under a still pointer. */
export function capturePointer({ onHover, onPick }, signal) {
  const on = (name, listener) => addEventListener(name, listener, { capture: true, signal });
  const swallow = (event) => {
    event.preventDefault();
    event.stopImmediatePropagation();
  };

  for (const name of SILENCED_EVENTS) on(name, (event) => event.stopImmediatePropagation());
  for (const name of PRESSES) {
    on(name, (event) => {
      if (!event.isTrusted) return;
      swallow(event);
      // The swallowed press would have done this.
      if (name === "pointerdown") window.focus();
      if (name === "click") onPick(elementAt(event.clientX, event.clientY));
    });
  }
  on("pointermove", ({ clientX, clientY }) => onHover(() => elementAt(clientX, clientY)));
  on("pointerout", ({ relatedTarget }) => relatedTarget || onHover(undefined));
  on("focusin", ({ target }) => onHover(() => target));
  on("keydown", (event) => {
    if (!["Enter", " "].includes(event.key) || event.target === document.body) return;
    swallow(event);
    if (event.isTrusted) onPick(event.target);
  });
}
