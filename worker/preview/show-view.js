// Implements "Show me", which replays a change's steps in the page and highlights its words.
const STEP_TIMEOUT_MS = 4_000;
/** The pause between steps lets the viewer follow them. */
const PAUSE_MS = 350;

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

async function waitFor(find, timeoutMs = STEP_TIMEOUT_MS) {
  for (const end = performance.now() + timeoutMs; ; await pause(100)) {
    const found = find();
    if (found || performance.now() > end) return found;
  }
}

function take(element, { action, value }) {
  const options = { bubbles: true, cancelable: true, composed: true };
  element.scrollIntoView({ block: "nearest", behavior: "instant" });
  element.focus?.();
  if (action === "click") {
    for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"])
      element.dispatchEvent(new PointerEvent(type, { ...options, pointerType: "mouse", isPrimary: true, detail: 1 }));
  } else if (action === "press") {
    const key = { ...options, key: value.replace("Control+", ""), ctrlKey: value.startsWith("Control+") };
    for (const type of ["keydown", "keyup"]) element.dispatchEvent(new KeyboardEvent(type, key));
  } else {
    // The native setter bypasses React's, which would treat the value as unchanged.
    Object.getOwnPropertyDescriptor(Object.getPrototypeOf(element), "value")?.set.call(element, value);
    for (const type of ["input", "change"]) element.dispatchEvent(new Event(type, options));
  }
}

function elementSaying(words) {
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const { data, parentElement } = walker.currentNode;
    if (words.some((word) => data.includes(word)) && parentElement.checkVisibility()) return parentElement;
  }
}

/** Replays steps only where the label or key matches, since another control might save. Returns whether all ran. */
export async function showView({ steps, words }, { find, describe }) {
  for (const step of steps) {
    const element = await waitFor(() => {
      const found = find(step.target);
      const { label, key } = found ? describe(found) : {};
      return (step.target.tag === "body" || label === step.target.label || (key && key === step.target.key)) && found;
    });
    if (!element) return false;
    take(element, step);
    await pause(PAUSE_MS);
  }
  const changed = words.length > 0 && (await waitFor(() => elementSaying(words), STEP_TIMEOUT_MS / 4));
  if (changed) {
    changed.scrollIntoView({ block: "center", behavior: "instant" });
    changed.animate({ outline: ["3px solid #5546e8", "3px solid transparent"], outlineOffset: "3px" }, 3_000);
  }
  return true;
}
