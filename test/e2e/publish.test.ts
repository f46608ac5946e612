// @module-tag slow
import { afterAll, afterEach, expect, test } from "vitest";
import { fetchPreview, register } from "../support/api-user.ts";
import { manifest } from "../support/archives.ts";
import { newVisitor, sharedBrowser, workspaceOf } from "../support/browser.ts";
import { run, say, startModelService } from "../support/model-service.ts";
import { WITH_PICTURES } from "../support/product.ts";
import { audit, button, closeVisitors, htmlPage, openImported, signInWith } from "../support/screens.ts";
import { sharedProduct } from "../support/shared-product.ts";

const model = await startModelService();
const product = await sharedProduct(WITH_PICTURES, { apiKey: model.key });
const browser = await sharedBrowser();
afterEach(() => closeVisitors(browser, product.url));
afterAll(() => model.close());

const sideOf = (page, side) => page.getByRole("region", { name: `Version ${side}` });
const appOf = (page, side) => sideOf(page, side).frameLocator("iframe");

test("the demo is published, compared with another direction, and the winner brought back", async () => {
  const user = await register(product);
  const session = await user.demoSession();
  await session.configure({ env: "VITE_MAP_KEY=dummy-map-key\nSERVER_KEY=dummy-server-key" });
  model.script(
    run("echo 'Reflect.set(window, \"map\", import.meta.env.VITE_MAP_KEY);' >> src/main.tsx"),
    say("The map now has its key."),
  );
  await session.ask("Give the map its key");
  const page = await newVisitor(browser, product);
  const owner = workspaceOf(page);
  const dialog = page.getByRole("dialog");
  await signInWith(page, user.token);
  await page.goto(`/chat/${session.id}`);
  await owner.preview.getByText("Become a host").waitFor();

  await button(page, "Publish").click();
  await dialog.getByText("for anyone to read: VITE_MAP_KEY.").waitFor();
  await button(dialog, "Publish version 2").click();
  const url = await dialog.getByLabel("Published address").inputValue();
  await audit(page, "publishing");
  await button(dialog, "Close").click();
  const visitor = await newVisitor(browser, product);
  await visitor.goto(`${url}/trips`);
  await visitor.getByText("Become a host").waitFor();

  await owner.send('Change "Become a host" to "List your home"');
  await owner.log.getByText("Version 3").waitFor();
  await audit(page, "the workspace");
  const fork = user.session((await user.call("POST", `/sessions/${session.id}/versions/2/fork`)).id);
  await fork.ask('Change "Become a host" to "Earn with us"');
  await user.call("POST", `/dev-servers/stop/${fork.id}`);
  await button(page, "History").click();
  await dialog.locator("img").first().waitFor();
  await audit(page, "history");
  await dialog.getByRole("link", { name: "Open" }).first().click();
  await appOf(page, "A").getByText("Become a host").waitFor();
  await button(page, "Compare").click();
  await page.getByLabel("Session of A").selectOption(fork.id);
  await appOf(page, "A").getByText("Earn with us").waitFor();
  await appOf(page, "B").getByText("List your home").waitFor();
  await audit(page, "comparing");
  await appOf(page, "B").getByText("List your home").click();
  const placeIn = (side) =>
    appOf(page, side)
      .locator("body")
      .evaluate(() => [location.pathname, innerWidth])
      .catch(() => []);
  await button(page, "Phone width").click();
  for (const side of ["A", "B"]) await expect.poll(() => placeIn(side)).toEqual(["/host", 390]);

  await button(page, "Ask reviewers").click();
  await visitor.goto(await page.getByRole("link", { name: "Review link" }).getAttribute("href"));
  await appOf(visitor, "A").getByText("Earn with us").waitFor();
  await visitor.getByLabel("Your name").fill("Ana");
  await button(visitor, "I prefer A").click();
  await sideOf(page, "A").getByText("Preferred by 1 (names not verified): Ana").waitFor();
  await audit(visitor, "choosing");
  await button(visitor, "Comment").click();
  await workspaceOf(visitor).preview.getByText("List your home").waitFor();
  await audit(visitor, "the review of the demo");
  await button(sideOf(page, "A"), "Use this one").click();
  await owner.preview.getByText("Earn with us").waitFor();
  await owner.log.getByText("Version 5").waitFor();

  for (const [width, colorScheme] of [
    [375, "light"],
    [1920, "dark"],
  ]) {
    await page.setViewportSize({ width, height: width > 400 ? 1080 : 740 });
    await page.emulateMedia({ colorScheme });
    await page.reload();
    await owner.log.getByText("Version 5").waitFor();
    await audit(page, `the chat at ${width}`);
    if (width < 400) await page.getByRole("tab", { name: "Preview" }).click();
    await owner.preview.locator("main a").first().waitFor();
    await audit(page, `the preview at ${width}`);
  }

  model.script(run("sed -i 's/vite build/echo No such flag; false/' package.json"), say("Changed the build."));
  await session.ask("Change the build");
  await button(page, "Publish").click();
  await dialog.getByText("The build failed. Version 2 stays up.").waitFor();
  model.script(say("I looked at the build."));
  await button(dialog, "Have Codex fix it").click();
  await owner.log.getByText("I looked at the build.").waitFor();
  expect(JSON.stringify(model.calls.at(-1).body)).toContain("No such flag");
  await button(page, "Publish").click();
  await button(dialog, "Unpublish").click();
  await audit(page, "unpublishing");
  await button(page, "Take it down").click();
  await dialog.getByText(`The address stays ${url}`).waitFor();
  await expect.poll(async () => (await fetchPreview(url, "/")).status).toBe(404);
  await page.goto(`/chat/${session.id}/compare?v=${session.id}.2&v=${session.id}.6`);
  await sideOf(page, "B").getByText("The build of version 6 failed").waitFor();
});

test("a static site is published without its private files or links, and the user adds one", async () => {
  const files = {
    "index.html": htmlPage('<h1>Shop</h1><a href="b.txt">B</a>'),
    ".htpasswd": "x",
    "app.js.map": "x",
    "a.txt": "A",
    "notes/plan.md": "x",
  };
  const { page, session, preview } = await openImported(browser, product, files);
  model.script(run("ln -s .htpasswd b.txt"), say("Linked."));
  await session.ask("Link it");
  await preview.getByText("Shop").waitFor();
  await button(page, "Publish").click();
  const behind = page.getByRole("list", { name: "Files that stay behind" });
  await behind.getByLabel("a.txt").check();
  expect(await behind.locator("label").allTextContents()).toEqual(["a.txt", "notes/plan.md"]);
  await audit(page, "publishing a plain site");
  await page.getByRole("button", { name: /^Publish version/ }).click();
  const url = await page.getByLabel("Published address").inputValue();
  const statuses = ["/", "/a.txt", "/b.txt", "/.htpasswd", "/app.js.map", "/notes/plan.md"].map(
    async (path) => (await fetchPreview(url, path)).status,
  );
  expect(await Promise.all(statuses)).toEqual([200, 200, 404, 404, 404, 404]);

  await page.goto("/dashboard");
  await page
    .getByRole("button", { name: /^Delete (?!account)/ })
    .last()
    .click();
  await page.getByRole("dialog").getByText(`${url} stops working`).waitFor();
  await audit(page, "deleting a published session");
});

test("an app that needs a server keeps the placeholder, and is compared by its session and a picture", async () => {
  const { page, session, preview } = await openImported(browser, product, {
    "package.json": manifest({ scripts: { start: "node server.js" } }),
    "page.html": htmlPage("<h1>First</h1>"),
    "server.js": `require("http").createServer((_, out) => out.setHeader("content-type", "text/html").end(require("fs").readFileSync("page.html"))).listen(process.env.PORT);`,
  });
  await preview.getByText("First").waitFor();
  await page.getByRole("tooltip", { name: "Publish coming soon", includeHidden: true }).waitFor({ state: "attached" });
  await button(page, "Publish").click();
  await page.getByText("This app needs a server").waitFor();
  await button(page, "Share a review link").click();
  await button(page, "Create link").waitFor();
  await button(page, "Close").click();
  await session.ask('Change "First" to "Second"');
  await session.ask('Change "Second" to "Third"');
  await button(page, "History").click();
  const versions = page.getByRole("list", { name: "Versions" }).locator("> li");
  await expect.poll(() => versions.count()).toBe(3);
  await versions.nth(1).getByRole("link", { name: "Compare" }).click();
  await sideOf(page, "A").getByRole("img").waitFor();
  await appOf(page, "B").getByText("Third").waitFor();

  await page.goto(`/chat/${session.id}/compare?v=cut-sho`);
  await appOf(page, "A").getByText("Third").waitFor();
  await button(page, "Compare").click();
  await appOf(page, "B").getByText("Third").waitFor();
  expect(await page.getByLabel("Version of A").inputValue()).toBe("3");
  await page.goto(`/chat/${crypto.randomUUID()}/compare`);
  await page.getByRole("heading", { name: "These versions did not open" }).waitFor();
});
