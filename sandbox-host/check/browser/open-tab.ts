import type { BrowserContext, Page } from "playwright-core";
import { SCREEN_HEIGHT } from "../../../worker/protocol/api/pictures.ts";
import { pageStorage } from "../../../worker/protocol/page/page-storage.mjs";
import type { PageStorage } from "../../../worker/protocol/page/views.ts";
import { withTimeout } from "../../sandbox/waiting.ts";
import type { Visit } from "./app-client.ts";
import { HeldWrites } from "./held-writes.ts";
import { OtherHosts } from "./other-hosts.ts";
import { appUrl } from "./report.ts";
import type { SandboxedBrowser } from "./sandboxed-browser.ts";
import { Tab } from "./tab.ts";

/** For the browser's own steps, which say nothing about the app. */
const BROWSER_STEP_MS = 60_000;

async function addCookies(context: BrowserContext, header = "") {
  const cookies = header.split(";").flatMap((pair) => {
    const [, name, value = ""] = /^\s*([^=\s]+)=(.*)$/.exec(pair.trimEnd()) ?? [];
    // These prefixes are refused without the flag, which localhost honours over plain HTTP.
    return name ? [{ name, value, domain: "localhost", path: "/", secure: /^__(Secure|Host)-/i.test(name) }] : [];
  });
  // One by one, so that a malformed cookie costs only itself.
  await Promise.allSettled(cookies.map((cookie) => context.addCookies([cookie])));
}

/** On an empty page of the app's origin, so that all is there before the app's first script runs. */
async function addStorage(browser: SandboxedBrowser, page: Page, url: URL, storage: PageStorage | undefined) {
  if (!storage || (storage.local.length + storage.session.length === 0 && storage.databases === "[]")) return;
  await page.goto(browser.emptyPageOf(url), { waitUntil: "commit" });
  // What cannot be restored leaves the page signed out, which the verdict then says.
  await page.evaluate(`(${pageStorage})().write(${JSON.stringify(storage)})`).catch(() => {});
}

/** Loads an address as the user would see it, in a tab that shares nothing with any other, and hands that to `use`. */
export async function withTab<Result>(
  browser: SandboxedBrowser,
  visit: Visit,
  url: URL,
  use: (tab: Tab) => Promise<Result>,
) {
  const { target, cookie, storage, width, signal } = visit;
  const { page, devtools } = await browser.freshPage();
  try {
    browser.gateway.leadTo(target);
    const otherHosts = new OtherHosts(target.egress, browser.assets);
    const writes = new HeldWrites(url.origin, visit.maySave, target.ports, (other) => otherHosts.isAllowed(other));
    const isOwn = (address: string) => appUrl(address, url.origin, target.ports) !== undefined;
    await withTimeout(BROWSER_STEP_MS, browser.applyRulesOf({ writes, otherHosts, isOwn }), signal);
    const sized =
      width && width !== page.viewportSize()?.width && page.setViewportSize({ width, height: SCREEN_HEIGHT });
    const setUp = [sized, addCookies(page.context(), cookie), addStorage(browser, page, url, storage)];
    await withTimeout(BROWSER_STEP_MS, Promise.all(setUp), signal);
    const tab = new Tab(page, devtools, visit, url, { writes, otherHosts });
    await tab.load();
    return await use(tab);
  } finally {
    page
      .context()
      .close()
      .catch(() => {});
  }
}
