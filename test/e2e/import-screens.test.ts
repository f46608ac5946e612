// @module-tag slow
import type { Browser, Locator, Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, expect, it } from "vitest";
import { register } from "../support/api-user.ts";
import { zipOf } from "../support/archives.ts";
import { launchBrowser, newVisitor, workspaceOf } from "../support/browser.ts";
import { startGitServer } from "../support/git-server.ts";
import { PARTIAL_CHECK, type Product, startProduct } from "../support/product.ts";
import { audit, button, closeVisitors, htmlPage, previewIsLive, previewPanel, signInWith } from "../support/screens.ts";

const git = await startGitServer();
let product: Product;
let browser: Browser;

beforeAll(async () => {
  [product, browser] = await Promise.all([startProduct({ ...PARTIAL_CHECK, GIT_ALLOW: git.url }), launchBrowser()]);
});
afterEach(() => closeVisitors(browser, product.url));
afterAll(() => Promise.all([browser?.close(), product?.dispose(), git.close()]));

const serverOf = (text: string) =>
  `require("node:http").createServer((_, response) => {
    response.setHeader("content-type", "text/html");
    response.end("<!doctype html><html><head></head><body><h1>" + ${text} + "</h1></body></html>");
  }).listen(process.env.PORT ?? 3000);`;
const manifestOf = (name: string) => JSON.stringify({ name, scripts: { start: "node server.js" } });

async function openForm(options = {}) {
  const user = await register(product);
  const page: Page = await newVisitor(browser, product, { reducedMotion: "reduce", ...options });
  await signInWith(page, user.token);
  await page.goto("/chat");
  await button(page, "Create New Session").click();
  return { user, page, dialog: page.getByRole("dialog"), ...workspaceOf(page) };
}

async function sendZip(dialog: Locator, buffer: Buffer, submit = "Create Session") {
  await dialog.getByRole("radio", { name: "Zip file" }).click();
  await dialog.getByLabel("Zip file of the project").setInputFiles({ name: "shop.zip", mimeType: "", buffer });
  await button(dialog, submit).click();
}

it("refuses a damaged zip in the form, then takes a static site to a live preview in the same session", async () => {
  const { user, page, dialog, preview, log, sessionId } = await openForm();
  const zip = await zipOf({ "shop/index.html": htmlPage("<h1>Corner shop</h1>") });
  await dialog.getByLabel("Session Title").fill("Corner shop ideas");
  await sendZip(dialog, zip.subarray(0, zip.length / 2));
  expect(await dialog.getByRole("alert").textContent()).toMatch(/zip/i);
  expect(await dialog.getByLabel("Session Title").inputValue()).toBe("Corner shop ideas");
  await audit(page, "a refused zip");

  await sendZip(dialog, zip);
  await preview.getByRole("heading", { name: "Corner shop" }).waitFor();
  await previewIsLive(page);
  await log.getByText(/Version \d+ · Imported/).waitFor();
  expect(await user.call("GET", "/sessions/")).toMatchObject([{ id: sessionId(), title: "Corner shop ideas" }]);
});

it("imports a private repository, then offers what the app turns out to need", async () => {
  const page = htmlPage(
    "<h1>Intranet</h1>",
    "<script>early()</script>",
    '<form action="/call"><button>Look up</button></form>',
  );
  const server = `require("node:http").createServer(async ({ url }, response) => {
    response.setHeader("content-type", "text/html");
    if (!url.startsWith("/call")) return response.end(${JSON.stringify(page)});
    await fetch("https://api.company.example/").catch(() => {});
    response.writeHead(302, { location: "/" }).end();
  }).listen(3000);`;
  await git.commit("private/intranet", { "package.json": manifestOf("intranet"), "server.js": server });

  const { user, dialog, preview, sessionId, ...form } = await openForm();
  await dialog.getByRole("radio", { name: "Git address" }).click();
  await dialog.getByLabel("Repository address").fill(`${git.url}/private/intranet`);
  await dialog.getByText("Branch, folder or private access").click();
  await dialog.getByLabel("Access token").fill(git.token);
  await button(dialog, "Create Session").click();

  await preview.getByRole("button", { name: "Look up" }).click();
  const panel = previewPanel(form.page);
  await panel.getByRole("alert").getByText("early is not defined").waitFor();
  await button(panel, "Allow this host").click();
  await expect
    .poll(() => user.call("GET", `/projects/settings/${sessionId()}`))
    .toMatchObject({ allowed_hosts: ["api.company.example"] });
});

it("leaves no session behind when a refused address is given up", async () => {
  const { user, page, dialog } = await openForm({ colorScheme: "dark", viewport: { width: 375, height: 800 } });
  await dialog.getByRole("radio", { name: "Git address" }).click();
  await dialog.getByLabel("Repository address").fill("my old laptop");
  await dialog.getByText("Branch, folder or private access").click();
  await button(dialog, "Create Session").click();
  expect(await dialog.getByRole("alert").textContent()).toMatch(/address/i);
  await audit(page, "a refused address");
  await button(dialog, "Cancel").click();
  await expect.poll(() => user.call("GET", "/sessions/")).toEqual([]);
});

it("asks which app to run, and imports a newer zip from the settings", async () => {
  const { user, page, dialog, preview, sessionId } = await openForm();
  const apps = ["storefront", "admin"].flatMap((name) => [
    [`apps/${name}/package.json`, manifestOf(name)],
    [`apps/${name}/server.js`, serverOf(`"The ${name}"`)],
  ]);
  await sendZip(dialog, await zipOf({ "README.md": "Two apps", ...Object.fromEntries(apps) }));
  await page.getByRole("heading", { name: "Which app do you want to work on?" }).waitFor();
  await audit(page, "the choice of app");
  await page.getByRole("button", { name: "apps/admin" }).click();
  await preview.getByText("The admin").waitFor();

  const first = sessionId();
  await button(page, "Session settings").click();
  await button(dialog, "Import a project").click();
  await dialog.getByText("It opens in a new session.").waitFor();
  await dialog.getByRole("radio", { name: "Zip file" }).click();
  await dialog.getByLabel("This is a newer copy of shop").check();
  await audit(page, "importing a newer zip");
  await sendZip(dialog, await zipOf({ "readme.txt": "Wrong file" }), "Import");
  await dialog.getByText("No web app was found in this zip").waitFor();
  const newer = { ...Object.fromEntries(apps), "apps/admin/server.js": serverOf('"Second thoughts"') };
  await sendZip(dialog, await zipOf({ "README.md": "Two apps", ...newer }), "Import");
  await preview.getByText("Second thoughts").waitFor();
  await previewIsLive(page);
  const [app, ...others] = await user.call("GET", "/apps");
  expect([app.name, others]).toEqual(["shop", []]);
  expect(await user.call("GET", "/sessions")).toMatchObject([sessionId(), first].map((id) => ({ id, app_id: app.id })));
  expect(app.base.title).toBe("Import from shop.zip");
  const work = await user.call("GET", "/work");
  expect(work.map(({ newer_base }) => newer_base)).toEqual([null, app.base.title]);

  await page.goto(`/chat/${first}`);
  await page.getByText("New changes of this app now start from “Import from shop.zip”").waitFor();
  await button(page, "History").click();
  await button(page, "Mark as base").click();
  await page.getByText("They would start from version 2 instead, without it.").waitFor();
  await audit(page, "replacing a newer base");
  expect((await user.call("GET", `/apps/${app.id}`)).base).toEqual(app.base);
  await button(page, "Replace the base").click();
  await page.getByText("Base", { exact: true }).waitFor();
  expect((await user.call("GET", `/apps/${app.id}`)).base.commit).not.toBe(app.base.commit);
});

it("shows why an app did not start, and starts it once the settings hold what it needs", async () => {
  const { page, dialog, preview, log } = await openForm({ permissions: ["clipboard-read", "clipboard-write"] });
  const guard = 'if (!process.env.GREETING) throw new Error("GREETING is not set");';
  const files = { "package.json": manifestOf("shop"), "server.js": `${guard}\n${serverOf("process.env.GREETING")}` };
  await sendZip(dialog, await zipOf(files));
  const panel = previewPanel(page);
  await panel.getByRole("heading", { name: "No preview available" }).waitFor();
  await panel.getByText("GREETING is not set").waitFor();
  await button(panel, "Show logs").click();
  await panel.getByRole("log").getByText("GREETING is not set").waitFor();
  await audit(page, "a failed start");
  await button(panel, "Ask Codex to fix").click();
  await log.getByText("Sent along with it").click();
  await log.getByRole("article", { name: "You" }).getByText("GREETING is not set").waitFor();

  await button(panel, "Open settings").click();
  await expect.poll(() => dialog.getByLabel("Start command").getAttribute("placeholder")).toMatch(/start|server\.js/);
  for (const title of ["Environment variables", "Private packages", "Allowed hosts", "Preview address"]) {
    await dialog.getByText(title, { exact: true }).click();
  }
  await dialog.getByLabel("Paste a .env file").fill("GREETING=Good morning");
  await dialog.getByLabel("Folder").fill("../elsewhere");
  await button(dialog, "Save and restart").click();
  await dialog.getByText("The folder must be inside the project.").waitFor();
  await button(dialog, "Copy").click();
  await button(dialog, "Copied").waitFor();
  const copied = await page.evaluate(() => navigator.clipboard.readText());
  await audit(page, "the settings");

  await dialog.getByLabel("Folder").clear();
  const saving = page.waitForRequest((request) => request.method() === "PUT");
  await button(dialog, "Save and restart").click();
  expect((await saving).postDataJSON()).toEqual({ more_env: "GREETING=Good morning" });
  await preview.getByText("Good morning").waitFor();
  await previewIsLive(page);
  expect(await preview.locator("body").evaluate(() => location.origin)).toBe(copied);

  await button(panel, "Session settings").click();
  await dialog.getByText("1 saved").click();
  await dialog.getByText("GREETING", { exact: true }).waitFor();
  expect(await dialog.getByLabel("Paste a .env file").inputValue()).toBe("");
});
