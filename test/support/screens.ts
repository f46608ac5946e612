import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import type { Browser, Locator, Page } from "playwright-core";
import { expect } from "vitest";
import { register } from "./api-user.ts";
import { zipOf } from "./archives.ts";
import { newVisitor, workspaceOf } from "./browser.ts";

const AXE_SOURCE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

/** This rule visits every element, and finds nothing that is rated serious. */
const SKIPPED_RULES = { region: { enabled: false } };

export const button = (scope: Page | Locator, name: string) => scope.getByRole("button", { name, exact: true });

export const previewPanel = (page: Page) => page.getByRole("region", { name: "Preview", exact: true });

export const previewIsLive = (page: Page) => previewPanel(page).getByText("Live", { exact: true }).waitFor();

/** Signs the page in without the forms, for a test that is about something else. */
export async function signInWith(page: Page, token: string) {
  await page.goto("/favicon.svg");
  await page.evaluate((token) => {
    localStorage.setItem("auth_token", token);
    localStorage.setItem("auth-storage", JSON.stringify({ token }));
  }, token);
}

/** A new user, in the workspace of a session into which these files were imported. */
export async function openImported(browser: Browser, product, files, settings?) {
  const user = await register(product);
  const session = await user.starterSession();
  await session.import(await zipOf(files));
  if (settings) await session.configure(settings);
  const page = await newVisitor(browser, product);
  await signInWith(page, user.token);
  await page.goto(`/chat/${session.id}`);
  return { user, session, panel: previewPanel(page), ...workspaceOf(page) };
}

/** Also frees their sessions' processes, which would go on compiling on the cores that the next test needs. */
export async function closeVisitors(browser: Browser, origin: string) {
  for (const context of browser.contexts()) {
    await Promise.all(context.pages().map((page) => page.close()));
    await context.request.post("/api/dev-servers/cleanup", { headers: { origin }, data: {} });
    await context.close();
  }
}

export const htmlPage = (...lines: string[]) =>
  ["<!doctype html>", '<html lang="en">', "<title>Shop</title>", "<body>", ...lines, "</body>", "</html>", ""].join(
    "\n",
  );

const VIEWPORTS = [
  { width: 375, height: 740 },
  { width: 1280, height: 800 },
  { width: 1920, height: 1080 },
];

async function saveScreenshots(page: Page, stem: string) {
  const size = page.viewportSize();
  const wasDark = await page.evaluate(() => matchMedia("(prefers-color-scheme: dark)").matches);
  for (const viewport of VIEWPORTS) {
    await page.setViewportSize(viewport);
    for (const colorScheme of ["light", "dark"] as const) {
      await page.emulateMedia({ colorScheme });
      await page.screenshot({ path: `${stem}-${viewport.width}-${colorScheme}.png`, animations: "disabled" });
    }
  }
  await page.setViewportSize(size);
  await page.emulateMedia({ colorScheme: wasDark ? "dark" : "light" });
}

/** With SCREENSHOTS set to a folder, it also saves the screen there, at three widths and in both themes. */
export async function audit(page: Page, screen: string) {
  const folder = process.env.SCREENSHOTS;
  if (folder) await saveScreenshots(page, `${folder}/${screen.replace(/\W+/g, "-")}`);
  // Loading axe costs more than running it, so a document gets it once.
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(AXE_SOURCE);
  // The previewed app is the user's, not ours.
  const options = { iframes: false, resultTypes: ["violations"], rules: SKIPPED_RULES };
  const violations = await page.evaluate(
    async (options) => (await window.axe.run(document, options)).violations,
    options,
  );
  const findings = violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map(({ target }) => `${id} at ${target}`));
  const overflows = await page.evaluate(() => document.documentElement.scrollWidth > innerWidth);
  const overlapping = await page.evaluate(() => {
    const controls = [...document.querySelectorAll("header.sticky :is(a, button)")];
    const left = (at) => controls[at]?.getBoundingClientRect().left ?? Infinity;
    return controls
      .filter((each, at) => each.getBoundingClientRect().right > left(at + 1) + 1)
      .map((each) => each.textContent);
  });
  expect
    .soft({ findings, overflows, overlapping }, screen)
    .toEqual({ findings: [], overflows: false, overlapping: [] });
}
