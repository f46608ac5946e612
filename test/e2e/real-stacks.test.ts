// @module-tag slow
import { afterAll, afterEach, expect, test } from "vitest";
import { manifest } from "../support/archives.ts";
import { sharedBrowser } from "../support/browser.ts";
import { say, startModelService, useTool } from "../support/model-service.ts";
import { WITH_PICTURES } from "../support/product.ts";
import { audit, button, closeVisitors, htmlPage, openImported } from "../support/screens.ts";
import { sharedProduct } from "../support/shared-product.ts";

const model = await startModelService();
const [product, browser] = await Promise.all([sharedProduct(WITH_PICTURES, { apiKey: model.key }), sharedBrowser()]);
afterEach(() => closeVisitors(browser, product.url));
afterAll(() => model.close());

/** The words of its form are on the page twice. */
const FORM =
  '<a href="/">Continue</a><form><label>Email <input name="email"></label></form><form method="post"><label>Email <input name="email"></label><label>Password* <input name="password" type="password"></label><button>Continue</button></form>';
/** It starts only in a way that no rule knows, and mails a link that signs in. */
const DESK = {
  "package.json": manifest({ scripts: { start: "node server.js" } }),
  "server.js": `if (process.argv[2] !== "--serve") throw new Error("Say what to do");
require("http").createServer(async (request, response) => {
  const { method, url, headers } = request;
  const enter = () => response.writeHead(302, { "set-cookie": "in=1", location: "/" }).end();
  if (url === "/link") return enter();
  if (method === "POST" && (await require("stream/consumers").text(request)).includes("dummy-password")) return enter();
  if (url === "/forgot") {
    const html = '<a target="_blank" href="http://desk.localhost:' + process.env.PORT + '/link">Sign me in</a>';
    await fetch(process.env.RESEND_BASE_URL + "/emails", { method: "POST", body: JSON.stringify({ to: "pat@example.com", subject: "Your link", html }) });
  }
  const page = headers.cookie?.includes("in=1") && url === "/" ? '<h1>Tickets</h1><a href="/forgot">Mail a link</a>' : '${FORM}';
  response.setHeader("content-type", "text/html").end('<!doctype html><html lang="en"><title>Desk</title>' + page);
}).listen(process.env.PORT);`,
};

test("a set-up ends with a test user, and a mailed link leads back into the app", async () => {
  const { page, panel, preview, session, user } = await openImported(browser, product, DESK);
  const fields = { Email: "pat@example.com", Password: "dummy-password" };
  const sign_in = { name: "Pat", path: "/", fields, password_field: "Password", button: "Continue" };
  const recipe = { services: ["mail"], setup: [], processes: [] };
  model.script(useTool("try_recipe", { start_command: "node server.js --serve", recipe, sign_in }), say("It runs."));
  await button(panel, "Set it up for me").click();
  await page.getByText("saved it in the session's settings").waitFor();
  const { app_id } = await user.call("GET", `/sessions/${session.id}`);
  expect((await user.call("GET", `/apps/${app_id}`)).test_users).toMatchObject([
    { name: "Pat", signs_in_afresh: true },
  ]);

  await preview.getByRole("link", { name: "Mail a link" }).click();
  await preview.getByLabel("Password").waitFor();
  await button(panel, "Mail that the app has sent").click();
  await preview.getByRole("link", { name: "Your link" }).click();
  await preview.getByRole("link", { name: "Sign me in" }).waitFor();
  await audit(page, "the mailbox");
  await preview.getByRole("link", { name: "Sign me in" }).click();
  await preview.getByRole("heading", { name: "Tickets" }).waitFor();
});

test("an app that runs can be set up too, from its sign-in page or from the settings", async () => {
  const { page, panel, preview } = await openImported(browser, product, DESK, {
    start_command: "node server.js --serve",
  });
  await page.getByText("No account in this app?").waitFor();
  await audit(page, "an offer of an account");
  model.script(say("Use pat@example.com."), say("Nothing is missing."));
  await button(page, "Set it up for me").click();
  await page.getByRole("log").getByText("No other set-up was tried").waitFor();
  await preview.locator("body").evaluate(() => location.assign("/link"));
  await page.getByText("No account in this app?").waitFor({ state: "detached" });
  await panel.getByRole("button", { name: /settings/i }).click();
  await button(page.getByRole("dialog"), "Set it up for me").click();
  await page.getByRole("log").getByText("Nothing is missing.").waitFor();
});

test("a front end without its back end says so, and takes a staging API", async () => {
  const files = { "index.html": htmlPage("<h1>Shop</h1>"), "api/go.mod": "module api" };
  const { page, panel, session, user } = await openImported(browser, product, files);
  await panel.getByText("also has a Go server in api/").waitFor();
  await audit(page, "a missing back end");
  await button(panel, "Use a staging API").click();
  await page.getByLabel("The API's address").fill(" staging.example.com/v1/ ");
  await audit(page, "a staging API");
  await button(page, "Save and restart").click();
  // An open dialog hides the panel from a search by role.
  await page.getByRole("dialog").waitFor({ state: "detached" });
  await panel.getByText("also has a Go server").waitFor({ state: "detached" });
  expect(await user.call("GET", `/projects/settings/${session.id}`)).toMatchObject({
    recipe: { staging_api: "https://staging.example.com/v1" },
    allowed_hosts: ["staging.example.com"],
  });
});

test("a blocked host that the app runs without is said to be harmless, and its notice goes", async () => {
  const { page, panel } = await openImported(browser, product, {
    "package.json": manifest({ scripts: { start: "node server.js" } }),
    "server.js": `require("http").createServer(async (_, response) => {
      await fetch("https://statistics.invalid/").catch(() => {});
      response.setHeader("content-type", "text/html").end(${JSON.stringify(htmlPage("<h1>Shop</h1>"))});
    }).listen(process.env.PORT);`,
  });
  await page.clock.install();
  await page.reload();
  const notice = panel.getByText("statistics.invalid. It runs without");
  await notice.waitFor();
  await page.clock.fastForward("01:01");
  await expect.poll(() => notice.count()).toBe(0);
});

test("a text in one of the app's own frames is selected and edited", async () => {
  const files = {
    "index.html": htmlPage("<h1>Shop</h1>", '<iframe title="Basket" src="/basket.html"></iframe>'),
    "basket.html": htmlPage("<h1>Your basket</h1>"),
  };
  const { page, panel, preview, session } = await openImported(browser, product, files);
  const inner = preview.frameLocator("iframe").getByRole("heading");
  await inner.waitFor();
  await panel.getByRole("button", { name: /^Select/ }).click();
  await expect.poll(() => inner.evaluate((node) => getComputedStyle(node).cursor)).toBe("crosshair");
  await inner.dblclick();
  await page.getByRole("textbox").and(page.locator(":focus")).fill("Your bag");
  await page.keyboard.press("Enter");
  await expect.poll(async () => (await session.versions()).at(-1).files).toEqual(["basket.html"]);
  await preview.frameLocator("iframe").getByText("Your bag").waitFor();
});
