// @ts-nocheck: this runs in the checked page, and the DOM's types would change those of the whole host.
// Each function is sent as text, so it can use nothing from outside its own body.

/** Runs before the page's own scripts. */
export function watchForPictures() {
  const isOnScreen = (element) =>
    element.checkVisibility({ visibilityProperty: true }) && element.getBoundingClientRect().height > 0;
  const dialogs = () => document.querySelectorAll("dialog[open], [role=dialog], [role=alertdialog], [aria-modal=true]");
  Object.defineProperty(window, Symbol.for("reshape.hasDialog"), { value: () => [...dialogs()].some(isOnScreen) });
  const { observe } = IntersectionObserver.prototype;
  IntersectionObserver.prototype.observe = function (element) {
    // Routers watch links, to fetch their pages ahead.
    if (element.localName !== "a") window[Symbol.for("reshape.watchesScroll")] = true;
    return observe.call(this, element);
  };
}

/** Scrolls through a long page that watches for scrolling, and says whether it did. */
export async function scrollThroughPage() {
  const MAX_SCREENS = 5;
  const screens = Math.min(MAX_SCREENS, Math.ceil(document.documentElement.scrollHeight / innerHeight));
  if (screens < 2 || !window[Symbol.for("reshape.watchesScroll")] || window[Symbol.for("reshape.hasDialog")]())
    return false;
  for (let screen = 1; screen <= screens; screen++) {
    scrollTo({ top: (screen % screens) * innerHeight, behavior: "instant" });
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  }
  return true;
}

/** Lets images arrive, and starts to note what moves by itself. Says how high the page is, and if a dialog is open. */
export async function prepareForPicture() {
  const IMAGES_MS = 2_000;
  const WATCH_MS = 60;
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

  const hasDialog = window[Symbol.for("reshape.hasDialog")]();
  if (!hasDialog) scrollTo({ top: 0, behavior: "instant" });
  for (const image of document.images) image.loading = "eager";
  const loading = [...document.images].filter((image) => !image.complete).map((image) => image.decode());
  const isComplete = (await Promise.race([Promise.allSettled(loading), pause(IMAGES_MS)])) !== undefined;
  for (const svg of document.querySelectorAll("svg:has(animate, animateTransform, animateMotion)")) {
    svg.pauseAnimations();
    svg.setCurrentTime(0);
  }

  const moves = new Map();
  const note = (element) => moves.set(element, (moves.get(element) ?? 0) + 1);
  new MutationObserver((records) => {
    for (const element of new Set(records.map(({ target }) => (target.tagName ? target : target.parentElement))))
      note(element);
  }).observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
  const nextFrame = window.requestAnimationFrame;
  window.requestAnimationFrame = (callback) => {
    for (const canvas of document.querySelectorAll("canvas")) note(canvas);
    return nextFrame(callback);
  };
  window[Symbol.for("reshape.moves")] = moves;
  await pause(WATCH_MS);
  return { pageHeight: document.documentElement.scrollHeight, hasDialog, isComplete };
}

/** Finds where something moves that no style rule can stop, in the picture's coordinates. */
export function animatedAreas(isOneScreen) {
  const MAX_AREAS = 200;
  // Taking the picture touches each text field twice, to hide its caret.
  const scripted = [...window[Symbol.for("reshape.moves")]]
    .filter(([element, count]) => count > 1 && element?.matches("body *:not(input, textarea, [contenteditable])"))
    .map(([element]) => element);
  const playing = document.querySelectorAll("video, marquee, progress:indeterminate, img[src*='.gif' i]");
  // A time of day is a clock only if it is the present one.
  const now = new Date();
  const isClock = (text) =>
    /\b(\d+ (second|minute|sec|min)s? ago|just now)\b/i.test(text) ||
    [...text.matchAll(/(?<!\d)(\d\d?):(\d\d)/g)].some(([, hours, minutes]) =>
      [0, now.getTimezoneOffset()].some((offset) => {
        const apart = (now.getHours() * 60 + now.getMinutes() + offset - hours * 60 - minutes + 2_880) % 720;
        return apart <= 1;
      }),
    );
  const clocks = [...document.querySelectorAll("body *:not(script, style, :has(:not(script)))")].filter(
    ({ textContent }) => isClock(textContent),
  );
  return [...scripted, ...playing, ...clocks].slice(0, MAX_AREAS).map((element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return isOneScreen ? { x, y, width, height } : { x: x + scrollX, y: y + scrollY, width, height };
  });
}
