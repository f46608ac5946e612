// @module-tag slow
import { gzipSync } from "node:zlib";
import type { Page } from "playwright-core";
import { afterEach, expect, it } from "vitest";
import { newVisitor, sharedBrowser, workspaceOf } from "../support/browser.ts";
import { audit, closeVisitors } from "../support/screens.ts";
import { SCRIPTED_HOST, sharedProduct } from "../support/shared-product.ts";

const LANDING_SCRIPT_BUDGET_BYTES = 120_000;

const product = await sharedProduct(SCRIPTED_HOST);
const browser = await sharedBrowser();
afterEach(() => closeVisitors(browser, product.url));

const isDark = (page: Page) => page.evaluate(() => getComputedStyle(document.documentElement).colorScheme === "dark");

it.each([
  ["light", 1440],
  ["dark", 320],
] as const)("passes axe and fits on every route: %s, %i px", async (colorScheme, width) => {
  const page = await newVisitor(browser, product, { colorScheme, reducedMotion: "reduce" });
  async function visit(path: string, text: string) {
    await page.goto(path);
    await page.getByText(text).first().waitFor();
    await audit(page, path);
  }

  await page.setViewportSize({ width, height: 800 });
  await visit("/signup", "Why sign up?");
  await visit("/login", "Welcome back");
  await visit("/nowhere", "Page not found");
  // Auditing its many routes takes as long as all other screens together, so it is done once.
  if (colorScheme === "dark") await visit("/docs", "/api/auth/login");
  await visit("/", "How it works");
  expect(await isDark(page)).toBe(colorScheme === "dark");
  await page.getByRole("button", { name: "Sign In" }).click();
  await page.getByRole("dialog").waitFor();
  await audit(page, "sign-in modal");

  const held = Promise.withResolvers<void>();
  await page.route("/api/demos/create-session", (route) => held.promise.then(() => route.continue()));
  await visit("/demo", "Loading AirBnB demo project");
  held.resolve();

  const { composer, log } = workspaceOf(page);
  await composer.fill("Add a page about gift cards");
  await composer.press("Enter");
  await log.getByRole("button", { name: "Connect Codex" }).waitFor();
  await audit(page, "chat");
  if (width < 768) await page.getByRole("tab", { name: "Preview" }).click();
  await page.getByRole("button", { name: "Details" }).click();
  await page.getByText("% confidence").waitFor();
  await audit(page, "preview");

  await visit("/chat", "Updated");
  await visit("/dashboard", "Not Connected");
  await visit("/connect-codex?result=denied", "OpenAI API key");
});

it("follows the system's theme until the user chooses one", async () => {
  const page = await newVisitor(browser, product, { colorScheme: "dark" });
  await page.goto("/");
  await page.getByRole("button", { name: "Switch theme" }).click();
  await page.reload();
  expect(await isDark(page)).toBe(false);
});

it("keeps the landing page's scripts within their budget", async () => {
  const page = await newVisitor(browser, product);
  const scripts: Promise<Buffer>[] = [];
  page.on("response", (response) => response.request().resourceType() === "script" && scripts.push(response.body()));
  await page.goto("/", { waitUntil: "networkidle" });
  await page.getByRole("link", { name: "Try Demo" }).waitFor();
  const bytes = (await Promise.all(scripts)).reduce((sum, script) => sum + gzipSync(script).length, 0);
  expect(scripts).not.toEqual([]);
  expect(bytes).toBeLessThanOrEqual(LANDING_SCRIPT_BUDGET_BYTES);
});

it("serves /docs with no outside request and nothing that its content policy blocks", async () => {
  const page = await newVisitor(browser, product);
  const origins = new Set<string>();
  const errors: string[] = [];
  page.on("request", (request) => request.url().startsWith("http") && origins.add(new URL(request.url()).origin));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  await page.goto("/docs");
  await page.getByText("/api/auth/login").first().click();
  await page.getByRole("button", { name: "Try it out" }).waitFor();
  expect({ origins: [...origins], errors }).toEqual({ origins: [product.url], errors: [] });
});
