// @module-tag slow
import type { Page } from "playwright-core";
import { afterEach, expect, it } from "vitest";
import { newVisitor, sharedBrowser } from "../support/browser.ts";
import { button, closeVisitors } from "../support/screens.ts";
import { SCRIPTED_HOST, sharedProduct } from "../support/shared-product.ts";

const product = await sharedProduct(SCRIPTED_HOST);
const browser = await sharedBrowser();
afterEach(() => closeVisitors(browser, product.url));

const newPage = () => newVisitor(browser, product);
const composer = (page: Page) => page.getByPlaceholder("Describe what you'd like to change...");
const messages = (page: Page, role: string) => page.locator(`article[data-role=${role}] [data-content]`);
const chatIsLive = (page: Page) =>
  page.getByRole("region", { name: "Chat" }).getByText("Live", { exact: true }).waitFor();

async function quickDemoAccount(page: Page) {
  await page.goto("/signup");
  await page.getByRole("tab", { name: "Demo account" }).click();
  await button(page, "Quick Demo").click();
  await page.waitForURL("/chat");
}

it("sends a visitor who creates a session home", async () => {
  const page = await newPage();
  await page.goto("/chat");
  await button(page, "Create New Session").click();
  await button(page, "Create Session").click();
  await page.waitForURL("/");
  expect(await page.getByRole("alert").textContent()).toContain("Sign in to create a session");
});

it("creates, renames and deletes a session", async () => {
  const page = await newPage();
  await quickDemoAccount(page);
  await button(page, "Create New Session").click();
  await button(page, "Create Session").click();
  await page.getByRole("heading", { name: "New Chat Session", exact: true }).waitFor();

  await page.getByRole("link", { name: "Account" }).click();
  await button(page, "Rename New Chat Session").click();
  await page.getByLabel("Session Title").fill("Checkout ideas");
  await button(page, "Save").click();
  await page.getByRole("link", { name: /^Checkout ideas/ }).waitFor();

  await page.goto("/chat");
  await button(page, "Delete Checkout ideas").click();
  await button(page, "Delete session").click();
  await page.getByText("No sessions yet").waitFor();
  expect(await (await page.request.get("/api/sessions/")).json()).toEqual([]);
});

it("replaces a demo user's lost session, once", async () => {
  const page = await newPage();
  const lost = `/chat/${crypto.randomUUID()}`;
  await quickDemoAccount(page);
  await page.goto(lost);
  await chatIsLive(page);
  const fresh = new URL(page.url());
  expect(fresh.pathname).not.toBe(lost);

  await page.request.delete(fresh.pathname.replace("/chat/", "/api/sessions/"), { headers: { origin: fresh.origin } });
  await page.getByText("Demo session expired and could not be recreated automatically.").waitFor();
});

it("explains a demo that cannot be set up, and tries again", async () => {
  const page = await newPage();
  await page.route("/api/demos/create-session", (route) => route.abort(), { times: 1 });
  await page.goto("/demo");
  await page.getByRole("heading", { name: "Demo Setup Failed" }).waitFor();
  expect(await page.getByRole("alert").textContent()).toMatch(/^Failed to start demo: .+\. Please check the console/);
  await button(page, "Try Again").click();
  await page.waitForURL("/chat/*");
});

it("saves a message while the chat is offline, and runs it once however it is retried", async () => {
  const page = await newPage();
  let online = false;
  await page.routeWebSocket(/\/api\/chat\/ws/, (socket) =>
    online ? socket.connectToServer() : socket.close({ code: 1011 }),
  );
  await page.goto("/demo");
  await page.getByText("WebSocket connection error").waitFor();

  const request = "Add a page about gift cards";
  await composer(page).fill(request);
  await composer(page).press("Enter");
  await page.getByText("Chat service is offline. Your message was saved; please retry when connected.").waitFor();
  await button(page.getByRole("alert"), "Retry").click();
  online = true;
  await page.evaluate(() => dispatchEvent(new Event("online")));
  await chatIsLive(page);
  await composer(page).fill(request);
  await composer(page).press("Enter");
  await page.getByText("That message was already saved").waitFor();

  await page.reload();
  await chatIsLive(page);
  expect(await messages(page, "user").allTextContents()).toEqual([request]);
});

it("sends on Enter, but not with Shift or while an input method is composing", async () => {
  const page = await newPage();
  await page.goto("/demo");
  await chatIsLive(page);
  await composer(page).fill("<b>one</b>");
  await composer(page).press("Shift+Enter");

  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Input.imeSetComposition", { text: "にほん", selectionStart: 3, selectionEnd: 3 });
  await devtools.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "Enter", windowsVirtualKeyCode: 13 });
  await devtools.send("Input.insertText", { text: "日本" });
  expect([await composer(page).inputValue(), await messages(page, "user").count()]).toEqual(["<b>one</b>\n日本", 0]);

  await composer(page).press("Enter");
  expect(await messages(page, "user").textContent()).toBe("<b>one</b>\n日本");
  expect(await composer(page).inputValue()).toBe("");
});
