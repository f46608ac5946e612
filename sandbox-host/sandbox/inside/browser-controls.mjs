// @ts-nocheck: this runs in the checked page, and the DOM's types would change those of the whole host.
// Each function is sent as text, so it can use nothing from outside its own body.

/** Runs before the page's own scripts. `targets` is what `pageTargets` returns. */
export function watchControls(targets) {
  const listeners = new WeakMap();
  const { addEventListener } = EventTarget.prototype;
  EventTarget.prototype.addEventListener = function (type, listener, options) {
    const owner = this ?? window;
    if (typeof listener === "function")
      listeners.set(owner, [...(listeners.get(owner) ?? []).slice(-200), [type, listener]]);
    return addEventListener.call(owner, type, listener, options);
  };

  const state = { targets, listeners, hasActed: false, maySave: false, messages: 0 };
  // While a page loads, it only subscribes. What it sends after a click may save something.
  const { send } = WebSocket.prototype;
  WebSocket.prototype.send = function (message) {
    if (!state.hasActed || /hmr/.test(this.protocol + this.url)) return send.call(this, message);
    state.messages++;
    if (state.maySave) send.call(this, message);
  };
  Object.defineProperty(window, Symbol.for("reshape.controls"), { value: state });
}

/** Lists what can be clicked or typed in right now, each with the steps that would try it and the code behind it. */
export function listControls() {
  const MAX_CONTROLS = 150;
  const MAX_ALIKE = 2;
  const MAX_CODE_CHARS = 3_000;
  const USER_EVENT =
    /^(click|dblclick|input|change|submit|blur|focus|key(down|up|press)|(mouse|pointer)(down|up|enter|over))$/;
  const { targets, listeners } = window[Symbol.for("reshape.controls")];
  const internal = (element, prefix) => element[Object.keys(element).find((key) => key.startsWith(prefix))];

  function handlersOf(element) {
    const react = Object.entries(internal(element, "__reactProps") ?? {}).map(([name, value]) => [
      name === "action" ? "submit" : /^on[A-Z]/.test(name) && name.slice(2).toLowerCase(),
      value,
    ]);
    const inline = [...(element.attributes ?? [])]
      .filter(({ name }) => name.startsWith("on"))
      .map(({ name }) => [name.slice(2), element[name]]);
    // Vue's listener only passes the event on, and React's root listens for everything.
    const added = internal(element, "__reactContainer") ? [] : (listeners.get(element) ?? []);
    return [...react, ...inline, ...added.map(([type, listener]) => [type, listener.value ?? listener])].filter(
      ([type, handler]) => USER_EVENT.test(type) && typeof handler === "function",
    );
  }

  /** Names the React components around an element, and lists the functions that the nearest were given. */
  function componentsOf(element) {
    const found = { names: [], handed: [] };
    for (let fiber = internal(element, "__reactFiber")?._debugOwner; fiber && found.names.length < 4; ) {
      found.names.push(`${fiber.type?.name ?? fiber.type?.render?.name ?? fiber.name ?? ""}`.slice(0, 100));
      if (found.names.length < 3) found.handed.push(...Object.values(fiber.memoizedProps ?? {}));
      fiber = fiber._debugOwner ?? fiber.owner;
    }
    return { names: found.names, handed: found.handed.filter((value) => typeof value === "function") };
  }

  function sampleFor(field) {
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
  const emptyFields = (form) =>
    [...form.elements].filter((field) => isTyped(field) && isVisible(field) && field.type !== "file" && !field.value);
  const fill = (field) => stepOn(field, "fill", sampleFor(field));

  function stepsFor(element, types) {
    if (isSubmit(element)) return [...emptyFields(element.form).slice(0, 8).map(fill), stepOn(element, "click")];
    const hasKeys = types.some((type) => type.startsWith("key"));
    if (!isTyped(element))
      return [stepOn(element, "click"), ...(hasKeys ? [stepOn(element, "press", "ArrowDown")] : [])];
    const sendsItself = element.form && !element.form.querySelector("button:not([type=button]), [type=submit]");
    const keys = [(hasKeys || sendsItself) && "Enter", types.some((type) => /blur|change/.test(type)) && "Tab"];
    // A search field is tried first with no results, and then with many.
    const findsNothing = sampleFor(element) === "a" ? [stepOn(element, "fill", "qzx")] : [];
    return [...findsNothing, fill(element), ...keys.filter(Boolean).map((key) => stepOn(element, "press", key))];
  }

  const codeOf = (functions) =>
    functions
      .map((handler) => `${handler.name} ${handler}`.slice(0, MAX_CODE_CHARS / 2))
      .join("\n")
      .slice(0, MAX_CODE_CHARS);
  const overlay = [
    ...document.querySelectorAll("dialog[open], [role=dialog], [role=alertdialog], [role=menu]"),
  ].findLast(isVisible);
  const isModal = overlay?.matches(":modal, [aria-modal=true]");
  const counts = new Map();
  const controls = [];
  for (const element of targets.elementsIn(document.body ?? document)) {
    if (controls.length >= MAX_CONTROLS) break;
    const own = handlersOf(element);
    const isControl = element.matches(targets.CONTROL) ? element.localName !== "label" : own.length > 0;
    if (!isControl || element.matches("form, [type=file], [download], [target=_blank]") || !isVisible(element))
      continue;
    // A disabled submit button stays in, since filling its form may enable it.
    if ((element.matches(":disabled") && !isSubmit(element)) || (isModal && !overlay.contains(element))) continue;
    const handlers = [...own, ...(element.form ? handlersOf(element.form) : [])];
    const { names, handed } = componentsOf(element);
    const code = codeOf(handlers.map(([, handler]) => handler));
    const family = [element.localName, element.getAttribute("data-reshape-source"), code, names].join(" ");
    const kind = `${family} ${element.closest("tr, li, article, td") ? "" : targets.labelOf(element).replace(/\d+/g, "")}`;
    counts.set(kind, (counts.get(kind) ?? 0) + 1).set(family, (counts.get(family) ?? 0) + 1);
    if (counts.get(kind) > MAX_ALIKE || (code && counts.get(family) > 4 * MAX_ALIKE)) continue;
    controls.push({
      steps: stepsFor(
        element,
        handlers.map(([type]) => type),
      ),
      code,
      handedCode: codeOf(handed),
      components: names,
      formSource: element.form?.getAttribute("data-reshape-source") ?? "",
      isLink: element.matches("a[href]:not([href='#'], [href^='javascript:'])"),
      opensMenu: element.matches("[aria-haspopup=menu], [aria-haspopup=true], :is(nav, header) [aria-expanded=false]"),
      mayOpen: element.matches("[aria-haspopup], [aria-expanded=false], [role=tab], summary"),
    });
  }

  const keys = [window, document].flatMap(handlersOf).filter(([type]) => type.startsWith("key"));
  const code = codeOf(keys.map(([, handler]) => handler).filter((handler) => !`${handler}`.includes("[native code]")));
  if (overlay || code.includes("Escape")) {
    const { names, handed } = overlay ? componentsOf(overlay) : { names: [], handed: [] };
    const steps = [stepOn(document.body, "press", "Escape")];
    controls.push({
      steps,
      code,
      handedCode: codeOf(handed),
      components: names,
      formSource: "",
      isLink: false,
      opensMenu: false,
      mayOpen: false,
    });
  }
  return controls;
}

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

/** Reads what the page shows of a change outside scripts: which of its words, which marked files, and which styles. */
export function readTraces(words) {
  const tidy = (text) => text.replace(/\s+/g, " ");
  const { targets, messages } = window[Symbol.for("reshape.controls")];
  const elements = targets.elementsIn(document);
  const values = elements.flatMap(({ attributes }) => [...attributes].map(({ value }) => value.slice(0, 2_000)));
  const texts = elements
    .filter((element) => !element.matches("script, style, template, noscript"))
    .flatMap(({ childNodes }) =>
      [...childNodes].flatMap((node) => (node.nodeType === Node.TEXT_NODE ? node.data : [])),
    );
  const all = words.length > 0 ? tidy([...texts, ...values].join(" ")) : "";
  let styles = 0;
  for (const sheet of [...document.styleSheets, ...document.adoptedStyleSheets]) {
    if (sheet.href && !sheet.href.startsWith(location.origin)) continue;
    for (const { cssText } of sheet.cssRules)
      for (let at = 0; at < cssText.length; at++) styles = (Math.imul(styles, 31) + cssText.charCodeAt(at)) | 0;
  }
  const marks = elements.flatMap((element) => element.getAttribute("data-reshape-source") ?? []);
  return {
    words: words.filter((word) => all.includes(word)),
    markedFiles: [...new Set(marks.map((mark) => mark.replace(/:\d+:\d+$/, "")))].slice(0, 1_000),
    styles,
    messages,
  };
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
