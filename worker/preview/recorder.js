/**
 * Records the user's clicks and keys since the page loaded, so that the check can replay them. Steps that saved
 * something or need a secret are left out, because the check must not repeat them.
 */
export function startRecorder({ CONTROL, FIELD, labelOf, describe }, isPicking, onStep) {
  const MAX_STEPS = 40;
  const MAX_PIN_STEPS = 10;
  const MAX_VALUE_CHARS = 5_000;
  /** Whatever a page does within this time after a step counts as that step's effect. */
  const EFFECT_MS = 1_000;
  const DRAG_PIXELS = 10;
  const SECRET = /pass(word|code|phrase|wd)|secret|token|api.?key|one-time|\b(otp|pin|ssn|cv[cv]|iban)\b|cc-|card.?n/i;
  const NOT_A_SAVE = /\/__|\b(analytics|collect|telemetry|metrics|track(ing)?|rum|envelope)\b/i;
  const ROW = "tr, li, article, [role=row], [role=listitem]";
  const MAX_ROW_TEXTS = 5;
  const KEYS = /^(Enter|Escape|Arrow(Up|Down|Left|Right))$/;

  let trail = [];
  const secretFields = new WeakSet();
  const here = () => location.pathname + location.search + location.hash;
  const cause = () => trail.findLast(({ at }) => performance.now() - at < EFFECT_MS);

  /** A field stays secret once it has been, because "Show password" changes its type. */
  function isSecret(element) {
    if (!element.matches(FIELD)) return false;
    const names = `${element.type} ${element.autocomplete} ${element.name} ${element.id} ${labelOf(element)}`;
    if (SECRET.test(names)) secretFields.add(element);
    return secretFields.has(element);
  }

  function note(element, action, value = "") {
    const last = trail.at(-1);
    if (action === "fill" && last?.element === element && last.step.action === "fill" && !last.wrote) {
      return announce(Object.assign(last, { at: performance.now(), step: { ...last.step, value } }));
    }
    const step = { action, value, target: describe(element), path: here(), overwrote: [] };
    trail = [...trail.slice(-4 * MAX_STEPS), { element, step, at: performance.now(), isSecret: isSecret(element) }];
    return announce(trail.at(-1));
  }

  /** Tells an element from those with the same label. Rows come and go, so its row's words are better than its number. */
  function whereIs(element, label) {
    // The text is compared first, because working out a label needs the layout.
    const alike = [...document.getElementsByTagName(element.localName)].filter(
      (other) => other.textContent === element.textContent && labelOf(other) === label && other.checkVisibility(),
    );
    const nthAmong = (some) => Math.max(0, some.indexOf(element)) + 1;
    const row = alike.length > 1 && element.closest(ROW);
    const count = (text) => document.body.textContent.split(text).length - 1;
    const within = (row ? [...row.querySelectorAll("*")] : [])
      .filter((part) => part.childElementCount === 0 && part.checkVisibility())
      .map(({ textContent }) => textContent.trim())
      .slice(0, MAX_ROW_TEXTS)
      .find((text) => /\p{L}{2}/u.test(text) && text.length <= 80 && count(text) === 1);
    return within ? { within, nth: nthAmong(alike.filter((other) => row.contains(other))) } : { nth: nthAmong(alike) };
  }

  /** The workspace keeps the steps too, since it outlasts this page. */
  function announce(entry) {
    const { element, step, isSecret } = entry;
    if (isSecret) return entry;
    entry.where ??= whereIs(element, step.target.label);
    onStep({ ...step, overwrote: [] }, entry.where);
    return entry;
  }

  function listen(name, handle) {
    const listener = (event) => {
      const [element] = event.composedPath();
      if (element instanceof Element && !isPicking()) handle(element, event);
    };
    addEventListener(name, listener, true);
  }

  // Clicks are recorded on pointerdown, because some menus open then and no click event follows.
  let pressed;
  listen("pointerdown", (element, { isTrusted, button, clientX, clientY }) => {
    const control = element.closest(CONTROL) ?? element.closest("svg")?.parentElement ?? element;
    const opensOutside = control.matches("select, input[type=file], [download], [target=_blank]");
    pressed = isTrusted && button === 0 && !opensOutside && { entry: note(control, "click"), clientX, clientY };
  });
  for (const name of ["pointerup", "pointercancel"]) {
    listen(name, (_element, { clientX, clientY }) => {
      if (!pressed) return;
      const { entry } = pressed;
      const moved = Math.hypot(clientX - pressed.clientX, clientY - pressed.clientY);
      if (name === "pointercancel" || moved > DRAG_PIXELS) trail = trail.filter((other) => other !== entry);
      entry.at = performance.now();
    });
  }
  const contentOf = (field) => (field.value ?? field.textContent).slice(0, MAX_VALUE_CHARS).toWellFormed();
  listen("input", (element, { isTrusted }) => {
    if (element.matches("[type=checkbox], [type=radio], [type=file], [aria-hidden=true]")) return;
    if (isTrusted || element.localName === "select") note(element, "fill", isSecret(element) ? "" : contentOf(element));
  });
  listen("keydown", (element, { isTrusted, key = "", ctrlKey, metaKey, repeat }) => {
    if (!isTrusted || repeat) return;
    const isTyping = element.matches(FIELD) && !element.matches("[type=checkbox], [type=radio]");
    if (KEYS.test(key) || (key === " " && !isTyping)) note(element, "press", key);
    else if ((ctrlKey || metaKey) && /^[b-uw/]$/.test(key) && key !== "c") note(element, "press", `Control+${key}`);
  });

  /** While this is set, it is called in place of any save. */
  let onHeldSave;

  /** `notice` returns true for a call that saves something. */
  function beforeEach(owner, name, notice) {
    const original = owner[name];
    owner[name] = function (...values) {
      try {
        if (notice.apply(this, values) && onHeldSave) return onHeldSave();
      } catch {
        // Bad arguments are ignored here, so that the original call handles them as usual.
      }
      return original.apply(this, values);
    };
  }
  function noteWrite() {
    const entry = cause();
    if (entry) entry.wrote = true;
    return true;
  }
  function noteRequest(method, address, body) {
    const isQuery = typeof body === "string" && /"query"\s*:\s*"(\\[nrt]|\s)*(query\b|\{)/.test(body);
    return !/^(GET|HEAD|OPTIONS)$/i.test(method) && !isQuery && !NOT_A_SAVE.test(address) && noteWrite();
  }
  beforeEach(window, "fetch", (input, options) =>
    noteRequest(options?.method ?? input.method ?? "GET", input.url ?? input, options?.body),
  );
  const opened = new WeakMap();
  beforeEach(XMLHttpRequest.prototype, "open", function (method, address) {
    opened.set(this, [method, address]);
  });
  beforeEach(XMLHttpRequest.prototype, "send", function (body) {
    return noteRequest(...opened.get(this), body);
  });
  beforeEach(WebSocket.prototype, "send", function () {
    return !/hmr/.test(this.protocol + this.url) && noteWrite();
  });
  for (const name of ["add", "put", "delete", "clear"]) beforeEach(IDBObjectStore.prototype, name, noteWrite);
  // Apps keep their open tab or panel in storage, so such a step is replayed from the values that it overwrote.
  for (const name of ["setItem", "removeItem"]) {
    beforeEach(Storage.prototype, name, function (key, value = null) {
      const overwrote = cause()?.step.overwrote;
      const area = this === localStorage ? "local" : "session";
      if (overwrote?.every((old) => old.area !== area || old.key !== `${key}`))
        overwrote.push({ area, key: `${key}`, value: this.getItem(key) });
      return this.getItem(key) !== (value === null ? null : `${value}`);
    });
  }
  beforeEach(Storage.prototype, "clear", () => true);

  /** Runs a replay until it would save or leave the page. The page is then reloaded, as it may believe that it saved. */
  async function withoutSaves(replay) {
    const { promise: held, resolve } = Promise.withResolvers();
    const over = new AbortController();
    onHeldSave = () => {
      resolve();
      return new Promise(() => {});
    };
    const holdEvent = (event) => {
      if (event.defaultPrevented || event.destination?.sameDocument) return;
      event.preventDefault();
      resolve();
    };
    window.navigation?.addEventListener("navigate", holdEvent, over);
    addEventListener("submit", holdEvent, over);
    const settled = (isWhole) => new Promise((done) => setTimeout(done, EFFECT_MS, isWhole));
    const isWhole = await Promise.race([replay().then(settled, () => false), held]);
    over.abort();
    if (isWhole === undefined) setTimeout(() => location.reload());
    else onHeldSave = undefined;
    return isWhole === true;
  }

  // The recorded steps no longer lead to the current page after the Back button is used.
  addEventListener("popstate", () => {
    if (!cause()) trail = [];
  });

  /** Drops all steps up to and including the one that submitted the last secret. */
  function sinceLastSecret(entries) {
    const secret = entries.findLastIndex(({ isSecret, element }) => isSecret && !element.isConnected);
    if (secret < 0) return entries;
    const handedIn = entries.findIndex(({ step }, at) => at >= secret && step.value === "Enter");
    const next = entries.findIndex(({ element }, at) => at > secret && element.matches("button, [type=submit]"));
    const ends = [handedIn, next].filter((at) => at >= 0);
    return entries.slice((ends.length > 0 ? Math.min(...ends) : secret) + 1);
  }

  function withoutWrites(entries) {
    let kept = [];
    for (const [at, entry] of entries.entries()) {
      if (!entry.wrote) kept.push(entry);
      else if (entry.step.path !== (entries[at + 1]?.step.path ?? here())) kept = [];
      // The save closed its dialog, so the steps that opened that dialog are dropped too.
      else if (!entry.element.isConnected && kept.at(-1)?.step.path === entry.step.path) {
        const isHere = ({ step }) => step.path === entry.step.path;
        while (kept.length > 0 && isHere(kept.at(-1)) && !kept.at(-1).element.isConnected) kept.pop();
        if (kept.length > 0 && isHere(kept.at(-1)) && kept.at(-1).step.action === "click") kept.pop();
      }
    }
    return kept;
  }

  const wasEmptied = ({ element, step }) => step.action === "fill" && element.isConnected && contentOf(element) === "";

  const place = () => ({
    path: here(),
    steps: withoutWrites(sinceLastSecret(trail))
      .filter((entry) => !entry.isSecret && !wasEmptied(entry))
      .slice(-MAX_STEPS)
      .map(({ step }) => step),
  });
  const isOverwritten = ({ area, key, value }) => window[`${area}Storage`].getItem(key) !== value;

  return {
    place,
    withoutSaves,
    /** Others will see and replay these, so they hold nothing that was typed, and no step that changed the storage. */
    stepsToPin() {
      const { path, steps } = place();
      return steps
        .slice(steps.findLastIndex((step) => step.path !== path) + 1)
        .filter(({ action, target }) => action !== "fill" || target.tag === "select")
        .filter(({ overwrote }) => !overwrote.some(isOverwritten))
        .slice(-MAX_PIN_STEPS)
        .map((step) => ({ ...step, overwrote: [] }));
    },
    /** These steps on this page may have opened its sign-in form. One that saved counts only if it sent a field. */
    stepsHere(isWanted) {
      const isEnd = ({ step, wrote }, at) => step.path !== here() || (wrote && trail[at - 1]?.step.action !== "fill");
      const entries = trail
        .slice(trail.findLastIndex(isEnd) + 1)
        .filter((entry) => !entry.isSecret && isWanted(entry.element));
      return entries.map(({ step }) => ({ ...step, overwrote: [] }));
    },
    /** These steps are only reported, never replayed, so they include those that saved something. */
    lastSteps: (count) => ({
      path: here(),
      after: trail.slice(-count).map(({ step }) => ({ ...step, overwrote: [] })),
    }),
  };
}
