// Runs first in every previewed page, and tells the workspace around the frame what happens inside it.
export function bridge({ pageTargets, pageStorage, startRecorder, watchErrors, watchSignIns, viewSharer }, viewRoute) {
  // An app that hydrates the whole document must find only its own elements in it.
  document.currentScript?.remove();
  window[Symbol.for("reshape.bridge")] = true;

  // The target "*" is safe, because only the workspace may frame a preview.
  const post = (message) => window.parent !== window && window.parent.postMessage(message, "*");

  // `navigation` holds only the app's own entries, whereas the frame shares `history` with the workspace.
  const { navigation } = window;
  const pathOf = ({ pathname, search, hash }) => pathname + search + hash;
  const reportRoute = (move) => {
    const before = navigation?.entries?.()[navigation.currentEntry?.index - 1]?.url;
    const previous = before ? pathOf(new URL(before)).slice(0, 2000) : undefined;
    post({ type: "reshape:route", path: pathOf(location), move, previous });
  };
  for (const move of ["push", "replace"]) {
    const original = history[`${move}State`];
    history[`${move}State`] = function (...values) {
      original.apply(this, values);
      reportRoute(move);
    };
  }
  for (const name of ["popstate", "hashchange"]) addEventListener(name, () => reportRoute("traverse"));
  const arrival = navigation?.activation?.navigationType ?? "push";
  reportRoute(arrival === "reload" ? "replace" : arrival);

  navigation?.addEventListener("navigate", (event) => {
    const { origin, protocol, href } = new URL(event.destination.url);
    const isFramed = window.parent !== window && window.parent === window.top;
    const isPlain = !event.defaultPrevented && !event.formData && event.downloadRequest === null;
    if (!isFramed || !isPlain || origin === location.origin || !/^https?:$/.test(protocol)) return;
    event.preventDefault();
    post({ type: "reshape:leaving", url: href });
  });

  // A dynamic import adds no element to the page, and a content policy treats it like this script.
  let picker;
  let wanted;
  const withPicker = (use) => {
    picker ??= import("/__reshape/picker/main.js").then(({ startPicker }) =>
      startPicker((message) => post(message.type === "reshape:picked" ? { ...message, steps: stepsToPin() } : message)),
    );
    picker.then(use, () => (picker = undefined));
  };
  const targets = pageTargets();
  const onStep = (step, where) => post({ type: "reshape:step", step, ...where });
  const { place, lastSteps, stepsHere, stepsToPin, withoutSaves } = startRecorder(
    targets,
    () => wanted?.picking,
    onStep,
  );
  const errors = watchErrors(lastSteps);
  const view = () => ({ ...place(), errors: errors.all(), labels: targets.controlLabels() });
  const shareView = viewSharer(view, pageStorage(), viewRoute);
  let askedForPassword;
  watchSignIns(targets, stepsHere, viewRoute.signInPath, () => {
    // The form may come and go between two looks at the page.
    askedForPassword = true;
    post({ type: "reshape:sign_in_sent" });
  });
  addEventListener("message", (event) => {
    const { source, data, isTrusted } = event;
    if (!isTrusted || source !== window.parent || source === window) return;
    if (data?.type === "reshape:back") {
      if (navigation?.canGoBack) navigation.back().committed.catch(() => {});
    } else if (data?.type === "reshape:share_view") {
      post({ type: "reshape:sharing" });
      // If sharing fails, the check still has the page's path and cookies.
      shareView(data.id, data.recent).catch(() => {});
    } else if (data?.type === "reshape:clear_storage") {
      pageStorage()
        .clear()
        .finally(() => location.reload());
    } else if (data?.type === "reshape:show") {
      import("/__reshape/show-view.js")
        .then(({ showView }) => {
          const show = () => showView(data.view, targets);
          return data.holdsSaves ? withoutSaves(show) : show();
        })
        .catch(() => false)
        .then((isWhole) => post({ type: "reshape:shown", isWhole }));
    } else if (data?.type === "reshape:picker") {
      wanted = data;
      if (picker || data.picking || data.marks.length > 0 || data.watch) withPicker(({ show }) => show(wanted));
    } else return;
    event.stopImmediatePropagation();
  });
  addEventListener(
    "dblclick",
    (event) => {
      if (!event.isTrusted || !wanted?.reportsDoubleClicks) return;
      // The timeout lets the app's own handlers run first.
      setTimeout(() => withPicker(({ onDoubleClick }) => onDoubleClick(event)));
    },
    true,
  );
  post({ type: "reshape:hello" });

  let isStorageDenied = false;
  try {
    localStorage.key(0);
  } catch {
    isStorageDenied = true;
  }

  let lastError;
  const reportError = (error) => {
    // Denied storage can cause any later error, even a blank page, and Codex could not fix that.
    if (isStorageDenied) return post({ type: "reshape:loaded" });
    lastError = String(error?.message ?? error).slice(0, 2000);
    errors.note(error);
    post({ type: "reshape:error", message: lastError });
  };
  addEventListener("error", (event) => reportError(event.error ?? event.message));
  addEventListener("unhandledrejection", (event) => reportError(event.reason));

  const isOurs = (address) => URL.parse(address, location.href)?.origin === location.origin;
  addEventListener(
    "error",
    ({ target }) => {
      if (target instanceof HTMLScriptElement && isOurs(target.src))
        reportError(`${new URL(target.src).pathname} did not load`);
    },
    true,
  );

  // A page is live once it shows something. Watching continues, since hot reload can break or fix the page.
  const BLANK_AFTER_MS = 10_000;
  let lastState;
  let lastSeenAt = Date.now();
  const pageState = () => {
    const status = performance.getEntriesByType("navigation")[0]?.responseStatus;
    if (status >= 500) return `The server answered this page with error ${status}`;
    const overlay = document.querySelector("vite-error-overlay")?.shadowRoot;
    if (overlay) return [".message-body", ".file"].map((part) => overlay.querySelector(part)?.textContent).join("\n");
    if (
      document.body?.querySelector("img, svg, canvas, video, iframe, input, button") ||
      // biome-ignore lint/performance/useDomNodeTextContent: only what is rendered counts, not scripts
      document.body?.innerText.trim()
    ) {
      lastSeenAt = Date.now();
      return "loaded";
    }
    return Date.now() - lastSeenAt > BLANK_AFTER_MS ? "The page is blank" : lastState;
  };
  const watchPage = () => {
    const state = pageState();
    if (state === "loaded" && lastState !== state) {
      post({ type: "reshape:loaded" });
      // An error thrown during loading is reported again, because showing something does not fix it.
      if (lastState === undefined && lastError !== undefined) reportError(lastError);
    } else if (state !== lastState) reportError(state);
    lastState = state;
    const isAsked = targets.asksForPassword();
    if (state === "loaded" && isAsked !== askedForPassword) post({ type: "reshape:password", isAsked });
    if (state === "loaded") askedForPassword = isAsked;
    setTimeout(watchPage, state ? 1_000 : 50);
  };
  addEventListener("DOMContentLoaded", () => {
    lastSeenAt = Date.now();
    watchPage();
  });

  // A cross-site frame keeps only partitioned cookies. The proxy does the same for those that the server sets.
  const cookie = Object.getOwnPropertyDescriptor(Document.prototype, "cookie");
  Object.defineProperty(Document.prototype, "cookie", {
    ...cookie,
    set(text) {
      cookie.set.call(this, `${text}; SameSite=None; Secure; Partitioned`);
    },
  });
  const keepsCookies = () => {
    Reflect.set(document, "cookie", "__reshape=1");
    const isKept = document.cookie.includes("__reshape=1");
    Reflect.set(document, "cookie", "__reshape=; Max-Age=0");
    return isKept;
  };
  if (isStorageDenied || !keepsCookies())
    post({ type: "reshape:denied", what: isStorageDenied ? "storage" : "cookies" });

  // The switch that allows forms also allows new tabs, downloads and copying. The workspace knows if it is on.
  const needsSwitch = () => post({ type: "reshape:form_blocked" });
  addEventListener("click", ({ target }) => target.closest?.("a[target=_blank], a[download]") && needsSwitch(), true);
  for (const [owner, name] of [
    [window, "open"],
    [navigator.clipboard, "writeText"],
  ]) {
    const original = owner?.[name];
    if (!original) continue;
    owner[name] = (...values) => {
      needsSwitch();
      return original.apply(owner, values);
    };
  }

  // A frame without allow-forms drops a submission silently: no submit event follows the click or the key.
  let answered = false;
  const expectSubmit = (event) => {
    answered = false;
    setTimeout(() => {
      if (!answered && !event.defaultPrevented) post({ type: "reshape:form_blocked" });
    });
  };
  for (const name of ["submit", "invalid"]) addEventListener(name, () => (answered = true), true);
  addEventListener(
    "click",
    (event) => {
      const button = event.target.closest?.("button, input");
      if (button?.form && ["submit", "image"].includes(button.type)) expectSubmit(event);
    },
    true,
  );
  addEventListener(
    "keydown",
    (event) => {
      const field = event.target;
      const isOnlyField = field instanceof HTMLInputElement && field.form?.querySelectorAll("input").length === 1;
      if (event.key === "Enter" && isOnlyField) expectSubmit(event);
    },
    true,
  );
}
