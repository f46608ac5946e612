// @module-tag slow
import { afterAll, afterEach, expect, test } from "vitest";
import { register } from "../support/api-user.ts";
import { manifest, zipOf } from "../support/archives.ts";
import { launchBrowser, newVisitor, workspaceOf } from "../support/browser.ts";
import { addFile, say, startModelService } from "../support/model-service.ts";
import { WITH_PICTURES } from "../support/product.ts";
import { audit, button, closeVisitors, previewIsLive, signInWith } from "../support/screens.ts";
import { sharedProduct } from "../support/shared-product.ts";

const model = await startModelService();
const product = await sharedProduct(WITH_PICTURES, { apiKey: model.key });
// As a desktop browser does, so that a frame in a loop does not stop the page around it.
const browser = await launchBrowser(["--site-per-process"]);
afterEach(() => closeVisitors(browser, product.url));
afterAll(() => Promise.all([browser.close(), model.close()]));

const PASSWORD = "correct horse";

const SERVER = `let saves = 0;
require("http").createServer(({ method, url }, response) => {
  if (method === "POST" || url === "/saves") return response.end(String(method === "POST" ? ++saves : saves));
  response.setHeader("content-type", url === "/app.js" ? "text/javascript" : "text/html");
  response.end(url === "/app.js" ? require("fs").readFileSync("app.js") : '<!doctype html><html lang="en"><main></main><script type="module" src="/app.js"></script>');
}).listen(4567);`;

// The sign-in is kept in IndexedDB, as Firebase keeps its own.
const APP = `const main = document.querySelector("main");
const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
const opening = indexedDB.open("auth");
opening.onupgradeneeded = () => opening.result.createObjectStore("users", { keyPath: "id" });
const database = await done(opening);
const users = () => database.transaction("users", "readwrite").objectStore("users");

function showReport() {
  main.querySelector("dialog").innerHTML = "<h2>Your report</h2><button>Close</button>";
  main.querySelector("dialog").showModal();
  main.querySelector("dialog button").onclick = () => main.querySelector("dialog").close();
}
function showSaved() {
  main.querySelector("output").textContent = "Saved";
}
function showAccount({ since }) {
  main.innerHTML = "<h1>Here since " + since.getFullYear() + "</h1><button>Add one</button><output></output><button>Report</button><dialog></dialog>";
  const [add, report] = main.querySelectorAll("button");
  add.onclick = () => fetch("/items", { method: "POST" }).then(showSaved);
  report.onclick = showReport;
}
const user = await done(users().get(1));
if (user) showAccount(user);
else {
  main.innerHTML = '<input aria-label="Name"><input aria-label="Word" type="password"><button>Enter</button>';
  main.querySelector("button").onclick = async () => {
    await done(users().put({ id: 1, since: new Date(2020, 5) }));
    showAccount(await done(users().get(1)));
  };
}`;

async function signedInApp(settings) {
  const user = await register(product);
  const session = await user.starterSession();
  await session.import(
    await zipOf({
      "package.json": manifest({ scripts: { start: "node server.js" } }),
      "server.js": SERVER,
      "app.js": APP,
    }),
  );
  if (settings) await session.configure(settings);
  const page = await newVisitor(browser, product);
  const shared = [];
  page.on("request", async (request) => request.url().endsWith("/__reshape/view") && shared.push(request.postData()));
  await signInWith(page, user.token);
  await page.goto(`/chat/${session.id}`);
  const { log, preview, send, composer } = workspaceOf(page);
  await preview.getByLabel("Name").fill("Pat");
  await preview.getByLabel("Word").pressSequentially(PASSWORD);
  await composer.fill("One moment");
  await button(preview, "Enter").click();
  await preview.getByText("Here since 2020").waitFor();
  // This offer moves the page, so a click that is aimed before it would miss.
  await page.getByText("Is this a test account?").waitFor();

  let replies = 0;
  async function change(from, to) {
    model.script(addFile("app.js", APP.replace(from, to)), say("Done."), say("I cannot."));
    await send("Do it");
    const line = log.locator("[data-verdict]").nth(replies++);
    await line.waitFor();
    return line;
  }
  return { session, page, log, preview, shared, change };
}

test("the check follows the user through their sign-in and into their dialog, without their password or their save", async () => {
  const { session, page, log, preview, shared, change } = await signedInApp();
  await button(preview, "Add one").click();
  await preview.getByText("Saved").waitFor();
  await page.waitForTimeout(1_100);
  await button(preview, "Report").click();

  const line = await change("Your report", "This month");
  expect(await line.textContent()).toMatch(/^Checked · It shows on the home page.*clicked Report: no errors/);
  await log.getByRole("figure", { name: "Before and after" }).waitFor();
  expect((await session.messages()).at(-1).result.pictures).toMatchObject([
    { before: expect.any(String), regions: [{}] },
  ]);
  expect(shared.join()).toContain('"value":"Pat"');
  expect(shared.join() + JSON.stringify(model.calls)).not.toContain("horse");
  // The save is among what Codex is told, but not among the steps that are taken again.
  expect(JSON.stringify(shared.map((view) => JSON.parse(view).steps ?? []))).not.toContain('"label":"Add one"');
  await audit(page, "a verdict with its steps");
});

test("a click in the preview between typing a direct edit and sending it is part of its view", async () => {
  const { page, log, preview, shared } = await signedInApp();
  await workspaceOf(page).composer.fill('Change "Your report" to "This month"');
  await button(preview, "Report").click();
  expect(shared.join()).not.toContain('"label":"Report"');
  await button(page, "Send").click();
  await log.getByText("clicked Report: no errors.").waitFor({ state: "attached" });
  expect(shared.join()).toContain('"label":"Report"');
});

test("code behind a held save is partial, an error there marks the version, and Check again looks once more", async () => {
  const { session, log, preview, change } = await signedInApp({ allowed_hosts: ["api.example.com"] });
  const line = await change('= "Saved"', "= receipt.text");
  expect(await line.textContent()).toMatch(
    /^Partly checked .*app\.js may run only when something is saved.*nothing was saved: POST \/items/,
  );
  expect((await session.preview("/saves")).text).toBe("0");

  await button(preview, "Add one").click();
  await expect.poll(() => line.textContent()).toContain("later reported an error: “receipt is not defined”");
  await button(log, "Check again").click();
  await log.getByText("could be checked only in part").waitFor();
  expect((await session.preview("/saves")).text).toBe("1");
});

test("an endless loop is set aside, and the preview comes back by itself", async () => {
  const { page, preview, change } = await signedInApp();
  const line = await change("const [add, report]", "for (;;);\n  const [add, report]");
  expect(await line.getAttribute("data-verdict")).toBe("broken");
  await preview.getByText("Here since 2020").waitFor();
  await previewIsLive(page);
});
