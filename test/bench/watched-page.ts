import { EventEmitter, on } from "node:events";
import { DEMO_KEY } from "../support/model-service.ts";
import { OWN_INDEXES, startProduct } from "../support/product.ts";
import { signInWith } from "../support/screens.ts";

export const LINK_TEXT = "Become a host";

/** Starts the product with its own defaults, which the tests' cheaper ones would hide. */
export async function benchProduct({ model, cleanUp }, settings = {}) {
  const defaults = { CHECK_PAGES: "", CHECK_PICTURES: "", READY_WORKSPACE: "" };
  const paying = { MODEL_BASE_URL: model.url, DEMO_API_KEY: DEMO_KEY, MESSAGE_LIMIT_DEMO: "0" };
  const product = await startProduct({ SANDBOX: "on", ...OWN_INDEXES, ...defaults, ...paying, ...settings });
  cleanUp.defer(() => product.dispose());
  return product;
}

/** Runs in every frame. The page tells the time itself, so that the driver's own delays are left out. */
function report() {
  const tell = (what) => window.tellBench(what, performance.timeOrigin + performance.now());
  const last = {};
  const watch = (kind, text) => {
    if (text && text !== last[kind]) tell(`${kind} ${text}`);
    last[kind] = text;
  };
  let isPainted = false;
  addEventListener("click", () => tell("click"), true);
  new MutationObserver(() => {
    watch("link", document.querySelector('header a[href="/host"]')?.textContent.trim());
    watch("progress", document.querySelector("[aria-label=Progress]")?.textContent);
    const articles = document.querySelectorAll("[role=log] article");
    watch("reply", articles[articles.length - 1]?.textContent);
    if (isPainted || !document.querySelector('main a[href^="/listings/"]')) return;
    isPainted = true;
    requestAnimationFrame(() => requestAnimationFrame(() => tell("painted")));
  }).observe(document, { subtree: true, childList: true, characterData: true });
}

/** Opens a new browser profile. `when` resolves with the time of the next event whose words include these. */
export async function watchedVisitor(browser, baseURL?) {
  const context = await browser.newContext({ baseURL, viewport: { width: 1440, height: 900 } });
  context.setDefaultTimeout(120_000);
  const events = new EventEmitter().setMaxListeners(0);
  await context.exposeFunction("tellBench", (what, time) => events.emit("told", what, time));
  await context.addInitScript(report);
  async function when(words) {
    for await (const [what, time] of on(events, "told", { signal: AbortSignal.timeout(120_000) })) {
      if (what.includes(words)) return time;
    }
  }
  const page = await context.newPage();
  return { context, page, when, signIn: (token) => signInWith(page, token), close: () => context.close() };
}
