// @module-tag slow
import { afterAll, afterEach, expect, test } from "vitest";
import { BOARD_APP } from "../support/board-app.ts";
import { newVisitor, sharedBrowser } from "../support/browser.ts";
import { addTest, held, run, say, startModelService } from "../support/model-service.ts";
import { WITH_PICTURES } from "../support/product.ts";
import { audit, button, closeVisitors, openImported } from "../support/screens.ts";
import { sharedProduct } from "../support/shared-product.ts";

const model = await startModelService();
const [product, browser] = await Promise.all([sharedProduct(WITH_PICTURES, { apiKey: model.key }), sharedBrowser()]);
afterEach(() => closeVisitors(browser, product.url));
afterAll(() => model.close());

const TITLE = "An author posts, and finds it marked as new after a reload";
const isLoaded = (image) => image.evaluate((node) => node.decode().then(() => node.naturalWidth > 0));

test("a test is watched by its author and a reviewer, and a recorded one guards the next change until it is removed", async () => {
  const { page, panel, preview, session, user, send } = await openImported(browser, product, BOARD_APP);
  const verdict = page.getByRole("log").locator("[data-verdict]").last();
  await preview.getByText("Posts: 1").waitFor();
  const steps = [{ type: "Title", text: "Zebra" }, { click: "Post" }, { reload: true }, { expect: "Zebra (new)" }];
  const lastWord = held(say("New posts are marked."));
  model.script(
    run(`sed -i 's/\\.\\.\\.post, user/title: post.title + " (new)"/' server.js`),
    addTest(TITLE, steps),
    lastWord,
  );
  await send("Mark new posts");
  expect(await isLoaded(page.getByAltText("What Codex's browser shows"))).toBe(true);
  await audit(page, "Codex's browser");
  lastWord.release();
  await verdict.getByText("A test shows that it works").waitFor();
  await verdict.getByText(TITLE).click();
  await verdict.getByText("Type “Zebra” in Title").waitFor();
  await audit(page, "a green verdict");

  const reviewer = await newVisitor(browser, product);
  await reviewer.goto((await user.call("POST", `/sessions/${session.id}/review`)).url);
  for (const watcher of [page, reviewer]) {
    await button(watcher, `Watch: ${TITLE}`).click();
    await watcher.getByRole("dialog").getByRole("button", { name: "“Zebra (new)” shows" }).click();
    expect(await isLoaded(watcher.getByAltText("The app at step 5"))).toBe(true);
    if (watcher === page) await audit(page, "watching a test");
    await watcher.keyboard.press("Escape");
  }

  await button(panel, "Tests").click();
  await button(page, "Record: this must keep working").click();
  await panel.getByText("The last: Open the home page").waitFor();
  await preview.getByLabel("Title").click();
  await preview.getByLabel("Title").pressSequentially("Lunch");
  await button(preview, "Post").click();
  await preview.getByText("Posts: 2").waitFor();
  await panel.getByLabel("What must keep working").fill("The count shows");
  await panel.getByLabel("Words that must show at the end").fill("Posts:");
  await audit(page, "recording a test");
  await button(panel, "Keep as a test").click();
  await page.getByText("Those words show even without “Click “Post””").waitFor();
  await panel.getByLabel("Words that must show at the end").fill("Posts: 3");
  await button(panel, "Keep as a test").click();
  await page.getByRole("dialog").getByText("Recorded").click();
  await audit(page, "the tests");
  expect((await user.call("GET", `/sessions/${session.id}/tests`))[0].steps).toEqual([
    { go_to: "/" },
    { type: "Title", text: "Lunch" },
    { click: "Post" },
    { expect: "Posts: 3" },
  ]);
  await page.keyboard.press("Escape");

  const dropCount = () => model.script(run("sed -i /#count/d app.js"), say("Tidied."), say("I cannot."));
  dropCount();
  await send("Tidy up");
  await verdict.getByText("The test “The count shows” failed.").first().waitFor();
  await audit(page, "a failed test");

  await button(panel, "Tests").click();
  await button(page, "Remove: The count shows").click();
  await button(page, "Remove for good").click();
  await page.getByRole("dialog").getByText("The count shows").waitFor({ state: "detached" });
  await page.keyboard.press("Escape");
  dropCount();
  await send("Tidy up again");
  await verdict.getByText("No test shows that it does what you asked.").waitFor();
  await verdict.getByText("One earlier test still passes.").waitFor();
  await audit(page, "an amber verdict");
  await page.setViewportSize({ width: 375, height: 740 });
  await button(verdict, "Take me there").click();
  await preview.getByText("Lunch (new)").waitFor();
  await panel.waitFor();
});

test("a recording knows a row by its words, and not by its place", async () => {
  const rows = ["Ada", "Bob"].map(
    (name) =>
      `<tr><td>Member<td><b>${name}</b><td><button onclick="told.textContent = '${name} is away'">Status</button>`,
  );
  const files = { "index.html": `<!doctype html><table>${rows.join("")}</table><p id="told"></p>` };
  const { page, panel, preview, session, user } = await openImported(browser, product, files);
  await preview.getByText("Bob").waitFor();
  await button(panel, "Tests").click();
  await button(page, "Record: this must keep working").click();
  await panel.getByText("The last: Open the home page").waitFor();
  await button(preview, "Status").last().click();
  await panel.getByLabel("What must keep working").fill("A status shows");
  await panel.getByLabel("Words that must show at the end").fill("Bob is away");
  await button(panel, "Keep as a test").click();
  await page.getByRole("dialog").getByText("Recorded").waitFor();
  const [{ steps }] = await user.call("GET", `/sessions/${session.id}/tests`);
  expect(steps[1]).toEqual({ click: "Status", within: "Bob" });
});
