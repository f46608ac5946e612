// @module-tag slow
import { randomUUID } from "node:crypto";
import type { Locator, Page } from "playwright-core";
import { afterEach, expect, it } from "vitest";
import { PASSWORD, register } from "../support/api-user.ts";
import { newVisitor, sharedBrowser } from "../support/browser.ts";
import { button, closeVisitors, signInWith } from "../support/screens.ts";
import { SCRIPTED_HOST, sharedProduct } from "../support/shared-product.ts";

const product = await sharedProduct(SCRIPTED_HOST);
const browser = await sharedBrowser();
afterEach(() => closeVisitors(browser, product.url));

const newPage = () => newVisitor(browser, product);
const newEmail = () => `${randomUUID()}@example.test`;
const storedKeys = (page: Page) => page.evaluate(() => Object.keys(localStorage).sort());

async function submitAccountForm(scope: Page | Locator, email: string) {
  await scope.getByLabel("Email").fill(email);
  await scope.getByLabel("Password", { exact: true }).fill(PASSWORD);
  await button(scope, "Create Account").click();
}

async function signUp(page: Page) {
  const email = newEmail();
  await page.goto("/signup");
  await submitAccountForm(page, email);
  await page.waitForURL("/chat");
  return email;
}

async function signedIn(page: Page) {
  const { email, token } = await register(product, "connected");
  await signInWith(page, token);
  return email;
}

async function signIn(page: Page, email: string, password: string) {
  await button(page.getByRole("banner"), "Sign In").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Email").fill(email);
  await dialog.getByLabel("Password").fill(password);
  await page.keyboard.press("Enter");
  return dialog;
}

it("blocks sign-up while a password rule is broken, then shows the account", async () => {
  const page = await newPage();
  const email = newEmail();
  await page.goto("/dashboard");
  await page.waitForURL("/signup");
  await page.getByLabel("Email").fill(email);
  await page.getByLabel("Password", { exact: true }).fill("!");
  expect(await page.getByText("Password must").allTextContents()).toEqual([
    "Password must be at least 8 characters long",
    "Password must contain at least one letter",
    "Password must contain at least one number",
  ]);
  await page.getByLabel("Password", { exact: true }).fill(PASSWORD);
  await page.getByLabel("Confirm password").fill("other");
  await page.getByText("Passwords do not match").waitFor();
  expect(await button(page, "Create Account").isDisabled()).toBe(true);
  await page.getByLabel("Confirm password").fill(PASSWORD);
  await button(page, "Create Account").click();
  await page.waitForURL("/chat");

  await page.goto("/dashboard");
  const account = await page.getByRole("region", { name: "Account Information" }).textContent();
  expect(account).toMatch(new RegExp(`${email}.*Connected.*Member since`));
  await page.getByText("Not Connected").waitFor();
  expect(await storedKeys(page)).toEqual(["auth-storage", "auth_token"]);
});

it("signs out, and in again through the modal", async () => {
  const page = await newPage();
  const email = await signUp(page);
  await button(page, "Sign Out").click();

  const dialog = await signIn(page, email, "not-the-password-1");
  await dialog.getByRole("alert").waitFor();
  expect(await storedKeys(page)).toEqual([]);
  await dialog.getByLabel("Password").fill("  ");
  expect([await dialog.getByRole("alert").count(), await button(dialog, "Sign In").isDisabled()]).toEqual([0, true]);

  await page.keyboard.press("Escape");
  await expect.poll(() => page.locator(":focus").textContent()).toBe("Sign In");
  await signIn(page, email, PASSWORD);
  await dialog.waitFor({ state: "detached" });
  await page.getByRole("banner").getByText(email).waitFor();
});

it("changes the password, which sends other sign-ins home", async () => {
  const page = await newPage();
  const other = await newPage();
  const email = await signedIn(page);
  await other.goto("/chat");
  await (await signIn(other, email, PASSWORD)).waitFor({ state: "detached" });

  await page.goto("/dashboard");
  await button(page, "Change password").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Current password").fill("wrong-1");
  await dialog.getByLabel("New password", { exact: true }).fill("another-horse-2");
  await page.keyboard.press("Enter");
  await dialog.getByRole("alert").waitFor();
  await dialog.getByLabel("Current password").fill(PASSWORD);
  await page.keyboard.press("Enter");
  await page.getByText("Your password is changed.").waitFor();
  await page.reload();
  await page.getByRole("heading", { name: "Account Information" }).waitFor();

  await other.goto("/demo");
  await other.getByText("Your session token expired.").waitFor();
  await other.waitForURL("/");
  expect(await storedKeys(other)).toEqual([]);
  await signIn(other, email, "another-horse-2");
  await button(other, "Sign Out").waitFor();
});

it("deletes the account", async () => {
  const page = await newPage();
  const email = await signedIn(page);
  await page.goto("/dashboard");
  await button(page, "Delete account").click();
  await button(page, "Delete everything").click();
  await page.waitForURL("/");
  const dialog = await signIn(page, email, PASSWORD);
  await dialog.getByRole("alert").waitFor();
  expect(await storedKeys(page)).toEqual([]);
});

it("keeps the token through a network failure at start-up", async () => {
  const page = await newPage();
  await signedIn(page);
  await page.route("/api/auth/refresh", (route) => route.abort(), { times: 1 });
  await page.goto("/dashboard");
  await page.getByRole("heading", { name: "Access Denied" }).waitFor();
  expect(await page.getByRole("link", { name: "Go to Login" }).getAttribute("href")).toBe("/login");
  await page.reload();
  await page.getByRole("heading", { name: "Account Information" }).waitFor();
});

it("asks a full account for Codex before a demo, and lets it go on without", async () => {
  const page = await newPage();
  await signedIn(page);
  await page.goto("/demo");
  const banner = page.getByRole("alert").filter({ hasText: "Codex connection required" });
  expect(await banner.textContent()).toContain("Connect your Codex account before starting a demo session.");
  await banner.getByRole("link", { name: "Continue without a model" }).click();
  await page.waitForURL("/chat/*");
  await button(page, "Connect Codex").waitFor();
});

it.each(["demo account", "guest"])("keeps the work of a %s", async (visitor) => {
  const page = await newPage();
  if (visitor === "guest") await page.route("/api/auth/register", (route) => route.abort(), { times: 1 });
  await page.goto("/demo");
  await button(page, "Keep this work").waitFor();
  expect(await button(page, "Connect Codex (Demo)").count()).toBe(visitor === "guest" ? 1 : 0);

  const email = newEmail();
  await button(page, "Keep this work").click();
  await submitAccountForm(page.getByRole("dialog"), email);
  await page.getByRole("banner").getByText(email).waitFor();
  await page.getByRole("region", { name: "Chat" }).getByText("Live", { exact: true }).waitFor();

  const elsewhere = await newPage();
  await elsewhere.goto("/chat");
  await signIn(elsewhere, email, PASSWORD);
  const sessionLink = elsewhere.getByRole("region", { name: "Your sessions" }).getByRole("link");
  expect(await sessionLink.getAttribute("href")).toBe(new URL(page.url()).pathname);
});
