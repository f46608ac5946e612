// This is the picker's half inside the page. It shows what the last PickerCommand says, and decides nothing itself.
import { describe } from "./describe.js";
import { isInFrame, ownFrameSelectors, relayFrames } from "./frames.js";
import { findAgain, identityOf, isOnPage } from "./identity.js";
import { inspect, textAt } from "./inspect.js";
import { draw } from "./overlay.js";
import { stylePage } from "./page-styles.js";
import { capturePointer, elementAt } from "./pointer.js";

const CONTROLS = "a, button, label, summary, input, textarea, select, [role=button], [role=link], [ondblclick]";
/** Outlines follow every frame, but an inspection reads much more of the page. */
const INSPECT_EVERY_MS = 100;
const SEARCH_EVERY_MS = 300;

const isField = (element) => element?.isContentEditable || element?.matches("input, textarea, select");
const isPlainText = (element) =>
  !element.closest(CONTROLS) && !isField(element) && getComputedStyle(element).cursor !== "pointer";

export function startPicker(post) {
  let desiredState = { picking: false, marks: [], watch: null };
  let capture;
  let hovered;
  let nextFrame;
  let inspected = {};
  let revealed;
  const found = new Map();
  const pinned = new Map();

  /** Keeps to the element that was found first, and looks again once hot reload has replaced it. */
  function find({ selector, page, of, label }) {
    if (!isOnPage(page)) return undefined;
    try {
      if (of) return findPinned(`${label} ${selector}`, selector, of);
      if (!found.get(selector)?.isConnected) found.set(selector, document.querySelector(selector));
    } catch {
      return undefined;
    }
    return found.get(selector);
  }

  /** A framework may reuse an element for the next row, so even one that is still there is looked for anew. */
  function findPinned(key, selector, of) {
    const now = performance.now();
    if (!(now - pinned.get(key)?.at < SEARCH_EVERY_MS))
      pinned.set(key, { at: now, element: findAgain(of, document.querySelector(selector)) });
    return pinned.get(key).element;
  }

  function reportWatched(now) {
    if (now - inspected.at < INSPECT_EVERY_MS) return;
    const element = find(desiredState.watch);
    const inspection = element ? inspect(element, desiredState.watch) : null;
    const json = JSON.stringify(inspection);
    if (json !== inspected.json) post({ type: "reshape:inspected", inspection });
    inspected = { at: now, json };
  }

  function paint() {
    cancelAnimationFrame(nextFrame);
    const { picking, marks, watch } = desiredState;
    const outlines = marks.map((mark) => ({ element: find(mark), kind: "mark", label: mark.label }));
    const toReveal = marks.find((mark) => mark.reveal && mark.reveal !== revealed && find(mark));
    if (toReveal) {
      revealed = toReveal.reveal;
      find(toReveal).scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
    }
    const isTyping = watch?.run !== undefined;
    const underPointer = hovered?.();
    // A tint over a selected element would falsify the colour that is being tried on it.
    if (!outlines.some(({ element }) => element === underPointer))
      outlines.unshift({ element: underPointer, kind: "hover" });
    draw(isTyping ? [] : outlines);
    if (watch && !isInFrame(watch)) reportWatched(performance.now());
    if (picking || marks.length > 0 || watch) nextFrame = requestAnimationFrame(paint);
  }

  function onPick(element) {
    if (!element) return;
    const mark = desiredState.marks.find((mark) => !mark.of && find(mark) === element);
    const description = { ...describe(element, mark?.selector), identity: identityOf(element) };
    found.set(description.selector, element);
    post({ type: "reshape:picked", element: description, page: location.pathname + location.search + location.hash });
  }

  function onKey(event) {
    if (event.key !== "Escape") return;
    event.preventDefault();
    event.stopImmediatePropagation();
    post({ type: "reshape:escape" });
  }

  function setPicking(picking) {
    if (picking === Boolean(capture)) return;
    capture?.abort();
    hovered = undefined;
    capture = picking ? new AbortController() : undefined;
    if (!capture) return;
    capturePointer({ onPick, onHover: (locate) => (hovered = locate) }, capture.signal);
    addEventListener("keydown", onKey, { capture: true, signal: capture.signal });
  }

  function show(command) {
    const { watch } = command;
    const startsTyping = watch?.run !== undefined && desiredState.watch?.run === undefined;
    if (startsTyping) find(watch)?.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
    desiredState = command;
    inspected = {};
    setPicking(command.picking);
    stylePage(command, ownFrameSelectors());
    showInFrames(command);
    paint();
  }
  const showInFrames = relayFrames(post, () => show(desiredState));

  return {
    show,

    /** Outside picking, a double-click that may mean something to the app is left to it. */
    onDoubleClick({ clientX, clientY, defaultPrevented, target }) {
      const element = elementAt(clientX, clientY);
      if (!element) return;
      const isTheApps = defaultPrevented || target !== element || isField(document.activeElement);
      if (!desiredState.picking && (isTheApps || !isPlainText(element))) return;
      const text = textAt(element, clientX, clientY);
      if (!text) return;
      getSelection().removeAllRanges();
      post({ type: "reshape:double_clicked", text });
    },
  };
}
