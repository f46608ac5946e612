// @ts-nocheck: this runs in the checked page, and the DOM's types would change those of the whole host.
// Each function is sent as text, so it can use nothing from outside its own body.

/**
 * Notes the work that a page has put off: queued tasks, in which React renders, and short timers, behind which it
 * commits a lazy page, Vite reloads and mock data arrives.
 */
export function trackQueuedWork() {
  const SHORT_MS = 500;
  const DRAIN_MS = 100;
  const { setTimeout: set, clearTimeout: clear } = window;
  const seen = new Set();
  const pending = new Map();
  const postTask = scheduler.postTask.bind(scheduler);
  const nextFrame = requestAnimationFrame.bind(window);

  async function isBusy() {
    const hadTimers = pending.size > 0;
    await new Promise((resolve) => nextFrame(resolve));
    // A background task runs only once no other is queued. Unlike an idle period, that also comes while animating.
    const hasDrained = await new Promise((resolve) => {
      postTask(() => resolve(true), { priority: "background" });
      set(resolve, DRAIN_MS, false);
    });
    return !hasDrained || hadTimers || pending.size > 0;
  }
  Object.defineProperty(window, Symbol.for("reshape.isBusy"), { value: isBusy });
  Object.defineProperty(window, Symbol.for("reshape.newStep"), { value: () => seen.clear() });

  window.setTimeout = (callback, delay = 0, ...values) => {
    const id = set(callback, delay, ...values);
    if (!(delay <= SHORT_MS)) return id;
    // Only the first timer of its kind counts, or a clock would keep the page busy for ever.
    const kind = `${delay} ${callback}`;
    if (seen.has(kind)) return id;
    seen.add(kind);
    pending.set(id, kind);
    set(() => pending.delete(id), delay);
    return id;
  };
  window.clearTimeout = (id) => {
    // A debounce starts its timer again with each key, and the last one does the work.
    seen.delete(pending.get(id));
    pending.delete(id);
    clear(id);
  };
}

/** Lets the page finish the work that it has queued, and says what it shows. */
export async function readPageState() {
  const MAX_CHARS = 4_000;
  const MAX_LINKS = 200;
  const isBusy = (await window[Symbol.for("reshape.isBusy")]?.()) ?? false;

  // biome-ignore lint/performance/useDomNodeTextContent: only what is shown matters, with its line breaks.
  const textOf = (element) => (element?.innerText ?? element?.textContent ?? "").trim();
  const joined = (root, selectors) =>
    selectors
      .map((selector) => textOf(root?.querySelector(selector)))
      .filter(Boolean)
      .join("\n")
      .slice(0, MAX_CHARS);
  const shadowOf = (selector) => document.querySelector(selector)?.shadowRoot;

  function compileOverlay() {
    const vite = joined(shadowOf("vite-error-overlay"), [".message-body", ".file", ".frame"]);
    const next = joined(shadowOf("nextjs-portal"), ["[data-nextjs-dialog]"]);
    const webpack = joined(document.querySelector("iframe#webpack-dev-server-client-overlay")?.contentDocument, [
      "body",
    ]);
    // Next.js and webpack show warnings and exceptions in the same overlay.
    if (/Build Error|Failed to compile/.test(next))
      return next.replace(/^[\s\S]*?(Build Error|Failed to compile)\s*/, "");
    return /ERROR in/.test(webpack) ? webpack.slice(webpack.indexOf("ERROR in")) : vite;
  }

  function routerError() {
    const title = /^(Unexpected Application Error!|Application Error|Unhandled Thrown Response!)$/;
    const heading = [...document.querySelectorAll("h1, h2")].find((element) => title.test(textOf(element)));
    if (!heading) return "";
    const { parentElement: screen } = heading;
    return joined(screen, [":scope > pre"]) || joined(screen, [":scope > h3"]);
  }

  const NOT_THE_APP =
    "script, style, noscript, template, vite-error-overlay, nextjs-portal, astro-dev-toolbar, .tsqd-parent-container, .TanStackRouterDevtools";
  const PICTURE_OR_CONTROL = /^(img|svg|canvas|video|audio|iframe|embed|object|input|textarea|select|button|progress)$/;

  /** Tells whether anything under `parent` can be seen, in shadow trees too. Opacity is ignored, since pages fade in. */
  function shows(parent) {
    return [...parent.childNodes].some((node) => {
      if (node.nodeType === Node.TEXT_NODE) {
        const holder = parent instanceof ShadowRoot ? parent.host : parent;
        return node.data.trim() !== "" && getComputedStyle(holder).visibility === "visible";
      }
      if (node.nodeType !== Node.ELEMENT_NODE || node.matches(NOT_THE_APP)) return false;
      const style = getComputedStyle(node);
      if (style.display === "none") return false;
      const isPicture = PICTURE_OR_CONTROL.test(node.localName) || style.backgroundImage.includes("url(");
      const { width, height } = node.getBoundingClientRect();
      if (isPicture && width > 1 && height > 1 && style.visibility === "visible") return true;
      return shows(node) || (node.shadowRoot !== null && shows(node.shadowRoot));
    });
  }

  const text = textOf(document.body);
  const spinner = document.querySelector(
    '[aria-busy="true"], [role="progressbar"], [class*="spin"], [class*="loader"]',
  );
  return {
    isBusy,
    isParsed: document.readyState !== "loading",
    isBlank: !shows(document.documentElement ?? document),
    saysLoading: text.length < 40 && (spinner !== null || /loading|please wait/i.test(text)),
    asksForPassword: window[Symbol.for("reshape.controls")].targets.asksForPassword(),
    compileError: compileOverlay().slice(0, MAX_CHARS),
    routerError: routerError(),
    links: [...document.querySelectorAll("a[href]:not([download], [data-method], [data-turbo-method])")]
      .slice(0, MAX_LINKS)
      .map((link) => link.getAttribute("href").slice(0, MAX_CHARS)),
    base: document.baseURI.slice(0, MAX_CHARS),
  };
}
