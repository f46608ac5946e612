// @module-tag slow
import { randomUUID } from "node:crypto";
import { afterAll, afterEach, expect, test } from "vitest";
import { PASSWORD, register } from "../support/api-user.ts";
import { manifest, zipOf } from "../support/archives.ts";
import { launchBrowser, newVisitor, tryDemo, workspaceOf } from "../support/browser.ts";
import { PARTIAL_CHECK } from "../support/product.ts";
import { button, closeVisitors, htmlPage, previewIsLive, signInWith } from "../support/screens.ts";
import { sharedProduct } from "../support/shared-product.ts";

const product = await sharedProduct(PARTIAL_CHECK);
const browser = await launchBrowser(["--site-per-process"]);
afterEach(() => closeVisitors(browser, product.url));
afterAll(() => browser.close());

async function importApp(files) {
  const user = await register(product, "connected");
  const session = await user.starterSession();
  await session.import(await zipOf(files));
  return { user, session, page: await newVisitor(browser, product) };
}

async function openApp(files, prepare = async (_page) => {}) {
  const { user, session, page } = await importApp(files);
  await prepare(page);
  await signInWith(page, user.token);
  await page.goto(`/chat/${session.id}`);
  return workspaceOf(page);
}

async function submit(scope, email, label) {
  await scope.getByLabel("Email").fill(email);
  await scope.getByLabel("Password", { exact: true }).fill(PASSWORD);
  await button(scope, label).last().click();
}

test("a returning visitor continues their demo, and keeps it in a new account with no false alarm", async () => {
  const { page, composer, sessionId, log } = await tryDemo(await newVisitor(browser, product));
  const id = sessionId();
  await composer.fill("Half a thought");
  await page.goto("/demo");
  await page.getByRole("link", { name: "Continue" }).click();
  await expect.poll(() => composer.inputValue()).toBe("Half a thought");
  expect(sessionId()).toBe(id);

  await page.reload();
  await previewIsLive(page);
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  const isTyping = () => composer.evaluate((field) => field === document.activeElement);
  await expect.poll(isTyping).toBe(true);
  await page.getByRole("list", { name: "Suggestions" }).getByRole("button").first().click();
  await log.getByText("Version 2").waitFor();
  expect(await isTyping()).toBe(true);

  await button(page, "Keep this work").click();
  await submit(page.getByRole("dialog"), `${randomUUID()}@example.test`, "Create Account");
  await page.getByText("Your account is ready").waitFor();
  await page.getByRole("region", { name: "Chat" }).getByText("Live", { exact: true }).waitFor();
  expect(await page.getByText("sign-in has ended").count()).toBe(0);
});

test("a demo user signs in from Keep this work, and stays in their session", async () => {
  const { email } = await register(product, "connected");
  const { page, send, preview } = await tryDemo(await newVisitor(browser, product));
  await button(page, "Keep this work").click();
  await button(page.getByRole("dialog"), "Sign in").click();
  await submit(page.getByRole("dialog"), email, "Sign In");
  await page.getByText("your work came along").waitFor();
  await send('Change "Become a host" to "List your home"');
  await preview.getByText("List your home").waitFor();
});

test("signing in from a session's link leads there, where typed notes outlast Escape", async () => {
  const { user, session, page } = await importApp({ "index.html": htmlPage("<h1>Shop</h1>"), "billing/a.css": "" });
  await page.goto(`/chat/${session.id}`);
  await page.getByText("Sign in to open that page.").waitFor();
  await button(page.getByRole("banner"), "Sign In").click();
  await submit(page.getByRole("dialog"), user.email, "Sign In");
  await previewIsLive(page);
  expect(await page.getByText("Sign in to open that page.").count()).toBe(0);

  await button(page, "Project notes").click();
  await page.getByLabel("Protected files").fill("billing/\nbiling/");
  await page.getByText("No file in the project matches “biling/”,").waitFor();
  await page.keyboard.press("Escape");
  await page.getByText("What you typed is not saved yet").waitFor();
});

test("a menu stays open to be pointed at, Back leaves a crash behind, and plain text does not load for ever", async () => {
  const { page, preview } = await openApp({
    "notes.txt": "Plain words",
    "index.html": htmlPage(
      `<button id="open" style="color:#c93a22">Menu</button><p id="menu" hidden>Archive</p><button id="crash">Crash</button>`,
      `<script>const opener = document.querySelector("#open");
      opener.onclick = () => (menu.hidden = false);
      opener.onblur = () => (menu.hidden = true);
      crash.onclick = () => { history.pushState(0, "", "/bad"); document.body.replaceChildren(); throw new Error("Boom"); };</script>`,
    ),
  });
  await button(preview, "Menu").click();
  await button(page, "Select an element").click();
  const cursor = () => preview.getByText("Archive").evaluate((element) => getComputedStyle(element).cursor);
  await expect.poll(cursor).not.toBe("auto");
  await preview.getByText("Archive").click();
  await page.getByRole("button", { name: /^Text colour/ }).click();
  await button(page, "App colour #c93a22").waitFor();
  expect(await preview.getByText("Archive").isVisible()).toBe(true);
  await button(page, "Unselect").click();
  await page.getByRole("button", { name: "Select an element", pressed: true }).click();

  await button(preview, "Crash").click();
  await button(page, "Fix it").waitFor();
  await page.getByRole("button", { name: /^(Go b|B)ack/ }).click();
  await button(preview, "Menu").waitFor();

  const path = page.getByRole("region", { name: "Preview", exact: true }).getByRole("textbox");
  await path.fill("/notes.txt");
  await path.press("Enter");
  await preview.getByText("Plain words").waitFor();
  await page.getByText("Loading the page…").waitFor({ state: "detached", timeout: 20_000 });
});

test.each([
  [
    "blocks the preview's storage",
    (page) =>
      page.addInitScript(() => {
        const get = () => {
          throw new DOMException("Access is denied for this document.", "SecurityError");
        };
        if (window !== top)
          for (const name of ["localStorage", "sessionStorage"]) Object.defineProperty(window, name, { get });
      }),
  ],
  [
    "drops the preview's cookies",
    (page) =>
      page.addInitScript(
        () => window !== top && Object.defineProperty(Document.prototype, "cookie", { get: () => "", set() {} }),
      ),
  ],
  [
    "cannot reach the preview's address",
    async (page) => {
      // Playwright's own routing does not see the second half of a redirect.
      await page.context().route(/\.localhost:|\/api\/preview\/proxy\//, (route) => route.abort("namenotresolved"));
    },
  ],
])("a browser that %s is told so, and the app is not blamed", async (words, prepare) => {
  const { page } = await openApp(
    { "a.css": "", "index.html": htmlPage("<script>document.write(localStorage.length)</script>") },
    prepare,
  );
  await page.getByText(`This browser ${words}`).waitFor();
  expect(await button(page, "Fix it").count()).toBe(0);
});

test("a server that stops answering is started again, and its own 502 arrives as it is", async () => {
  const { session } = await importApp({
    "package.json": manifest({ scripts: { start: "node server.js" } }),
    "server.js": `require("http").createServer(({ url }, out) => {
      while (url === "/loop");
      out.writeHead(url === "/bad" ? 502 : 200, { "content-type": "text/html" }).end("Here");
    }).listen(4567);`,
  });
  expect(await session.preview("/bad")).toMatchObject({ status: 502, headers: { "cache-control": "no-transform" } });
  expect((await session.preview("/loop")).status).toBe(503);
  await session.running();
  expect(await session.logs()).toContain("stopped answering");
  expect((await session.preview("/")).text).toBe("Here");
});
