// @module-tag slow
import { readFile } from "node:fs/promises";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { register } from "../support/api-user.ts";
import { manifest, zipOf } from "../support/archives.ts";
import { newVisitor, sharedBrowser, workspaceOf } from "../support/browser.ts";
import { addFile, askUser, DEMO_KEY, held, refuse, say, startModelService, useTool } from "../support/model-service.ts";
import { type Product, startProduct } from "../support/product.ts";
import { audit, button, closeVisitors, htmlPage, previewIsLive, signInWith } from "../support/screens.ts";
import { BACKGROUND_CHECK_TIMEOUT_MS } from "../support/timeouts.ts";

const model = await startModelService();
const browser = await sharedBrowser();
let product: Product;

beforeAll(async () => {
  const settings = {
    MODEL_BASE_URL: model.url,
    DEMO_API_KEY: DEMO_KEY,
    DEMO_MODEL: "gpt-6.3-astra",
    CODEX_MODEL: "gpt-5.5",
    PROJECT_CHECKS: "",
  };
  product = await startProduct(settings);
});
afterEach(() => closeVisitors(browser, product.url));
afterAll(() => Promise.all([product?.dispose(), model.close()]));

const PAGE = htmlPage(
  "<h1>Our shop</h1>",
  '<input aria-label="Search">',
  "<p>Key: $KEY</p>",
  '<script src="/app.js"></script>',
);
const SHOP = {
  "package.json": manifest({ scripts: { start: "node server.js", test: "node --test" } }),
  "page.html": PAGE,
  "app.js": 'document.querySelector("input").oninput = function search() {\n  this.results.clear();\n};',
  "server.js": `require("http").createServer(({ url }, response) => {
  const text = require("fs").readFileSync(url === "/app.js" ? "app.js" : "page.html", "utf8");
  response.setHeader("content-type", url === "/app.js" ? "text/javascript" : "text/html").end(text.replace("$KEY", process.env.MAPS_KEY));
}).listen(4567);`,
  "page.test.js":
    'require("node:test")("greets", () => require("assert").match(require("fs").readFileSync("page.html", "utf8"), /<h1>Our/));',
};

async function openShop() {
  const user = await register(product);
  const session = await user.starterSession();
  await session.import(await zipOf(SHOP));
  const page = await newVisitor(browser, product);
  await signInWith(page, user.token);
  await page.goto(`/chat/${session.id}`);
  await previewIsLive(page);
  return workspaceOf(page);
}

test("“Fix it” carries the stack, and steps, a wait, a question and a form all show while the turn runs", async () => {
  const { page, preview, progress, log, messages } = await openShop();
  await preview.getByLabel("Search").pressSequentially("tea");
  const busy = held(useTool("look"));
  const working = held(say("Waiting."));
  model.script(
    refuse(429, { error: { code: "rate_limit_exceeded" } }, { "retry-after": "1" }),
    busy,
    askUser({ title: "Search as you type?", options: ["Yes", "No thanks"] }),
    working,
    useTool("ask_for_variable", { name: "MAPS_KEY", reason: "The search needs its key." }),
    addFile(
      "app.js",
      'document.querySelector("input").oninput = function search() {\n  this.title = this.value.trim();\n};',
    ),
    useTool("type", { element: "Search", text: "coffee" }),
    say("Searching works now."),
  );
  await page.getByLabel("Effort").selectOption("Thorough");
  await button(page, "Fix it").click();
  await progress.getByText("The model is busy. Waiting a second").waitFor();
  busy.release();

  await progress.getByText("Looked at the home page").waitFor();
  expect(model.calls[0].text).toMatch(/reading 'clear'.*app.js:2\) {2}\| this.results.clear\(\).*typed in Search/);
  await button(log, "Yes").click();
  await log.locator("[data-role=user] time").nth(1).waitFor();
  await expect
    .poll(async () => (await page.request.get(`/api/sessions/${workspaceOf(page).sessionId()}/messages`)).text())
    .toContain('"answers"');
  working.release();

  await log.getByLabel("MAPS_KEY").fill("dummy-maps-secret");
  await audit(page, "a form in the chat");
  await button(log, "Save").click();
  await log.getByText("MAPS_KEY is saved.").waitFor();
  await log.locator("[data-verdict=partial]").waitFor();
  await preview.getByText("Key: dummy-maps-secret").waitFor();
  expect(model.calls.at(-1).text).toContain("Key: [hidden]");
  expect(model.calls.at(-1).text).toMatch(/^(?!.*dummy-maps-secret).*answers your question/);
  expect((await messages()).slice(1).map(([, text]) => text)).toEqual([
    ...[
      "Fix the error in the preview.",
      "Search as you type?",
      "Yes",
      "The search needs its key.",
      "Searching works now.",
    ],
  ]);
  const details = log.getByText(/^Details · \d+ steps/).last();
  expect(await details.textContent()).toContain("Details · 5 steps");
  await details.click();
  await log.getByText(/Thorough, with gpt-6.3-astra. Tokens: \d+ in/).waitFor();
});

test("a direct edit that breaks a test says so on its version and in each export, until Codex mends it", {
  timeout: 3 * BACKGROUND_CHECK_TIMEOUT_MS,
}, async () => {
  const { page, log, send } = await openShop();
  await send('Change "Our shop" to "The shop"');
  const FAILED = "Tests failed: the test “greets” does not pass.";
  await log.getByText(FAILED).waitFor({ timeout: BACKGROUND_CHECK_TIMEOUT_MS });

  await button(page, "Export").click();
  await page.getByRole("dialog").getByText(FAILED).waitFor();
  await audit(page, "an export that fails its checks");
  for (const format of ["zip", "patch"]) {
    const [file] = await Promise.all([page.waitForEvent("download"), button(page, `Download ${format}`).click()]);
    expect(await readFile(await file.path(), "utf8")).toContain(FAILED);
  }
  model.script(
    addFile("page.test.js", SHOP["page.test.js"].replace("Our", "The")),
    say("The test knows the new name."),
  );
  await button(page.getByRole("dialog"), "Have Codex fix it").click();
  await log.getByText("Passed: Tests.").waitFor({ timeout: BACKGROUND_CHECK_TIMEOUT_MS });
  expect(model.calls[0].text).toMatch(/Fix what fails in the project's checks: Tests.*greets/);
  expect(await button(log, "Have Codex fix it").count()).toBe(0);
});
