// @ts-nocheck: this runs in the checked page, and the DOM's types would change those of the whole host.
// Each function is sent as text, so it can use nothing from outside its own body.

/** Runs before the page's own scripts. `targets` is what `pageTargets` returns. */
export function watchControls(targets) {
  const state = { targets, hasActed: false, maySave: false, messages: 0, effects: 0 };
  const noteEffect = () => state.effects++;
  new MutationObserver(noteEffect).observe(document, {
    subtree: true,
    childList: true,
    characterData: true,
    attributes: true,
  });
  for (const type of ["submit", "invalid", "reset", "toggle", "scroll", "change", "beforeunload"])
    addEventListener(type, noteEffect, true);
  // A test reads a download by its address, which a page usually revokes at once.
  URL.revokeObjectURL = () => {};
  // While a page loads, it only subscribes. What it sends after a click may save something.
  const { send } = WebSocket.prototype;
  WebSocket.prototype.send = function (message) {
    if (!state.hasActed || /hmr/.test(this.protocol + this.url)) return send.call(this, message);
    state.messages++;
    if (state.maySave) send.call(this, message);
  };
  Object.defineProperty(window, Symbol.for("reshape.controls"), { value: state });
}

/** Lists what can be clicked or typed in right now, each with the steps that try it. `inputs` are values by label. */
export function listControls(inputs) {
  const MAX_CONTROLS = 150;
  const MAX_ELEMENTS = 5_000;
  const { targets } = window[Symbol.for("reshape.controls")];

  function sampleFor(field) {
    const own = inputs.findLast(([label]) => label === targets.labelOf(field));
    if (own) return own[1];
    if (field.localName === "select")
      return (
        [...field.options].find((option) => !option.selected && !option.disabled && option.value)?.value ?? field.value
      );
    if (field.type === "range") return field.value === (field.max || "100") ? field.min || "0" : field.max || "100";
    const soon = new Date(Date.now() + 30 * 86_400_000).toISOString();
    const samples = {
      email: "check@example.com",
      url: "https://example.com",
      tel: "5550100",
      color: "#336699",
      time: "12:00",
      number: field.min || "2",
      date: soon.slice(0, 10),
      month: soon.slice(0, 7),
      search: "a",
      "datetime-local": soon.slice(0, 16),
      password: "Example-text-1",
    };
    const name = `${targets.labelOf(field)} ${field.name}`;
    const guess = /search|filter|find/i.test(name) ? "a" : /zip|post.?code/i.test(name) ? "12345" : "Example text";
    return (samples[field.type] ?? guess)
      .padEnd(field.minLength ?? 0, "x")
      .slice(0, field.maxLength > 0 ? field.maxLength : 200);
  }

  const isTyped = (element) =>
    element.matches(targets.FIELD) && !element.matches("[type=checkbox], [type=radio], [type=image], [readonly]");
  const isVisible = (element) => element.checkVisibility({ visibilityProperty: true });
  const isSubmit = (element) => element.form && element.type === "submit";
  const stepOn = (element, action, value = "") => ({ action, value, target: targets.describe(element) });
  const fill = (field) => stepOn(field, "fill", sampleFor(field));
  const fieldsOf = (form) => [...form.elements].filter((field) => isVisible(field) && field.type !== "file");
  const fillIn = (form) =>
    fieldsOf(form)
      .flatMap((field) => {
        if (isTyped(field)) return field.value ? [] : fill(field);
        return field.validity?.valueMissing ? stepOn(field, "click") : [];
      })
      .slice(0, 20);
  const sendsItself = ({ form }) => form && !form.querySelector("button:not([type=button]), [type=submit]");

  function stepsFor(element) {
    if (isSubmit(element)) return [...fillIn(element.form), stepOn(element, "click")];
    if (!isTyped(element)) return [stepOn(element, "click")];
    // A search field is tried first with no results, and then with many.
    const findsNothing = sampleFor(element) === "a" ? [stepOn(element, "fill", "qzx")] : [];
    const key = !element.form || sendsItself(element) ? "Enter" : "Tab";
    return [...findsNothing, fill(element), ...(element.localName === "select" ? [] : [stepOn(element, "press", key)])];
  }

  const pointsAt = (element) => element && getComputedStyle(element).cursor === "pointer";
  const isControl = (element) =>
    element.matches(targets.CONTROL)
      ? element.localName !== "label"
      : element.onclick || (pointsAt(element) && !pointsAt(element.parentElement));
  const overlay = [
    ...document.querySelectorAll("dialog[open], [role=dialog], [role=alertdialog], [role=menu]"),
  ].findLast(isVisible);
  const root = overlay?.matches(":modal, [aria-modal=true]") ? overlay : (document.body ?? document);
  const controls = new Map();
  for (const element of targets.elementsIn(root).slice(0, MAX_ELEMENTS)) {
    if (controls.size >= MAX_CONTROLS) break;
    if (!isControl(element) || element.matches("[type=file], [target=_blank]") || !isVisible(element)) continue;
    // A disabled submit button stays in, since filling its form may enable it.
    if (element.matches(":disabled") && !isSubmit(element)) continue;
    const href = element.matches("a[href]:not([href^='#'], [href^='javascript:']), a[href^='#/']") ? element.href : "";
    const mark = element.getAttribute("data-reshape-source") ?? "";
    // One of each row's like controls stands for them all.
    const inRow = mark && element.closest("tr, li, article");
    const key = `${element.localName} ${mark} ${inRow ? "" : targets.labelOf(element).replace(/\d+/g, "")}`;
    if (controls.has(key)) continue;
    const form = isSubmit(element) || sendsItself(element) ? element.form : undefined;
    controls.set(key, {
      key: key.slice(0, 1_000),
      steps: stepsFor(element),
      marks: [element, ...(form ? [form, ...fieldsOf(form)] : [])]
        .flatMap((part) => part.getAttribute("data-reshape-source") ?? [])
        .slice(0, 30),
      href: href.slice(0, 2_000),
      sendsForm: !!form && fieldsOf(form).some(isTyped) && !form.querySelector("[type=password]"),
      isSelected: element.matches("[aria-selected=true], [aria-pressed=true], [aria-checked=true], [aria-current]"),
    });
  }
  if (overlay) {
    const steps = [stepOn(document.body, "press", "Escape")];
    controls.set("", { key: "Escape", steps, marks: [], href: "", sendsForm: false, isSelected: false });
  }
  return [...controls.values()];
}

/** Tells the page's watchers that a step begins. */
export function beginAction(maySave) {
  Object.assign(window[Symbol.for("reshape.controls")], { hasActed: true, maySave });
  window[Symbol.for("reshape.newStep")]?.();
}

/** Sends a request with the page's token against forgery, so that a refusal is the app's own rule and not that guard. */
export async function fetchAsPage({ address, init, timeoutMs, maxChars }) {
  const holder = document.querySelector("meta[name*=csrf-token], input[name*=csrf i], input[name=authenticity_token]");
  const token = holder?.content ?? holder?.value;
  const headers = { ...(token && { "x-csrf-token": token, "x-csrftoken": token }), ...init.headers };
  const reply = await fetch(address, { ...init, headers, signal: AbortSignal.timeout(timeoutMs) });
  const redirectedTo = reply.redirected ? new URL(reply.url).pathname : "";
  return { status: reply.status, body: (await reply.text()).slice(0, maxChars), redirectedTo };
}

/** Counts what has happened in the page. Whatever a click does to it raises the number. */
export const countEffects = () => window[Symbol.for("reshape.controls")].effects;

/**
 * Gets a step's element ready for the mouse or the keyboard. Returns its present label, and a point on it for a click.
 * `isDone` is set if the step had to be done here. Returns null if the element is gone or covered.
 */
export function prepareAction({ action, target, value, maySave }) {
  const state = window[Symbol.for("reshape.controls")];
  // A drawer that is still sliding in has nothing on the screen to aim at.
  for (const animation of document.getAnimations())
    if (animation.playState === "running" && Number.isFinite(animation.effect?.getComputedTiming().endTime))
      animation.finish();
  const element = state.targets.find(target);
  if (!element || element.matches(":disabled")) return null;
  Object.assign(state, { hasActed: true, maySave });
  window[Symbol.for("reshape.newStep")]?.();
  const aim = { label: state.targets.labelOf(element), x: 0, y: 0, isDone: false };
  if (element === document.body && action === "press") return aim;

  function uncoveredPoint() {
    const { left, top, width, height } = element.getClientRects()[0] ?? element.getBoundingClientRect();
    const points = [0.5, 0.1, 0.9, 0.02].map((part) => ({ x: left + width * part, y: top + height * part }));
    const isOwn = (hit, isStrict) =>
      hit?.closest("label")?.control === element ||
      (element.contains(hit) && (!isStrict || hit === element || hit.closest(state.targets.CONTROL) === element));
    const hitAt = ({ x, y }) => element.getRootNode().elementFromPoint(x, y);
    return points.find((point) => isOwn(hitAt(point), true)) ?? points.find((point) => isOwn(hitAt(point), false));
  }
  let point = uncoveredPoint();
  if (!point) {
    element.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
    point = uncoveredPoint();
  }
  // A styled checkbox hides its real one.
  if (!point && action === "click" && element.matches("[type=checkbox], [type=radio]")) {
    element.click();
    return { ...aim, isDone: true };
  }
  if (action === "click") return point ? { ...aim, ...point } : null;
  if (action === "fill" && !point) return null;
  element.focus();
  if (action === "press") return aim;
  if (element.matches("select, [type=range], [type=color], [type^=date], [type=time], [type=month], [type=week]")) {
    // The value is set through the prototype, or React would take the change for its own.
    Object.getOwnPropertyDescriptor(Object.getPrototypeOf(element), "value").set.call(element, value);
    for (const type of ["input", "change"]) element.dispatchEvent(new Event(type, { bubbles: true }));
    return { ...aim, isDone: true };
  }
  if (element.select) element.select();
  else getSelection().selectAllChildren(element);
  return aim;
}

/** Describes an element, given itself or a partial description. Anything inside a control counts as that control. */
export function describeElement(wanted) {
  const { targets } = window[Symbol.for("reshape.controls")];
  const element = wanted instanceof Element ? wanted : targets.find(wanted);
  return element && targets.describe(element.closest(targets.CONTROL) ?? element);
}

/** Lists each text and each field's content, as one line. */
export function shownTexts() {
  const { targets } = window[Symbol.for("reshape.controls")];
  const texts = targets
    .elementsIn(document)
    .filter((element) => !element.matches("script, style, template, noscript"))
    .flatMap((element) => [
      element.value,
      ...[...element.childNodes].map((node) => node.nodeType === Node.TEXT_NODE && node.data),
    ]);
  return [...new Set(texts.filter((text) => typeof text === "string").map((text) => text.replace(/\s+/g, " ").trim()))];
}

export const controlLabels = () => window[Symbol.for("reshape.controls")].targets.controlLabels();
