import { type Browser, chromium } from "playwright-core";
import { COSTLY_FEATURES } from "../../sandbox-host/check/browser/browser-job.ts";
import { findBrowser } from "../../sandbox-host/check/browser/find-browser.ts";
import { WAIT_TIMEOUT_MS } from "./timeouts.ts";

export async function launchBrowser(flags = []) {
  return chromium.launch({
    executablePath: await findBrowser(),
    args: [
      // Replaces Playwright's own list, which turns off the storage partitioning that a framed preview relies on.
      `--disable-features=Translate,OptimizationHints,MediaRouter,${COSTLY_FEATURES}`,
      // Otherwise a machine without a graphics card emulates one, at several times the cost of drawing directly.
      "--disable-gpu",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE *.localhost, EXCLUDE 127.0.0.1",
      ...flags,
    ],
  });
}

let shared: Promise<Browser> | undefined;

/** One browser for all the files that a worker runs, one after another. Playwright closes it when the worker ends. */
export const sharedBrowser = () => (shared ??= launchBrowser());

/** A person with a browser profile of their own. */
export async function newVisitor(browser, product, options = {}) {
  const context = await browser.newContext({
    baseURL: product.url,
    viewport: { width: 1440, height: 900 },
    // A spinner redraws the window without pause, on the cores that the awaited work needs.
    reducedMotion: "reduce",
    ...options,
  });
  context.setDefaultTimeout(WAIT_TIMEOUT_MS);
  return context.newPage();
}

/** The chat workspace, as a product manager sees it. */
export function workspaceOf(page) {
  const log = page.getByRole("log", { name: "Messages" });
  const workspace = {
    page,
    log,
    preview: page.frameLocator('iframe[title="Live preview"]'),
    progress: page.getByRole("status", { name: "Progress" }),
    summary: page.getByRole("region", { name: "Summary of changes" }),
    composer: page.getByPlaceholder("Describe what you'd like to change..."),
    sessionId: () => new URL(page.url()).pathname.split("/").at(-1),
    previewFrame: async () => (await page.locator('iframe[title="Live preview"]').elementHandle()).contentFrame(),
    token: () => page.evaluate(() => localStorage.getItem("auth_token")),
    messages: () =>
      log
        .locator("article")
        .evaluateAll((articles) =>
          articles.map((article) => [article.dataset.role, article.querySelector("[data-content]").textContent.trim()]),
        ),
    async send(text) {
      await workspace.composer.fill(text);
      await page.getByRole("button", { name: "Send", exact: true }).click();
    },
  };
  return workspace;
}

export async function tryDemo(page) {
  await page.goto("/");
  await page.getByRole("link", { name: "Try Demo" }).first().click();
  await page.waitForURL(/\/chat\/.+/);
  const workspace = workspaceOf(page);
  await workspace.preview.getByText("Become a host").waitFor();
  return workspace;
}
