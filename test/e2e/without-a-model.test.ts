import { afterAll, beforeAll, expect, test } from "vitest";
import { SCENARIOS } from "../../worker/protocol/api/demos.ts";
import { apiClient } from "../support/api-user.ts";
import { newVisitor, sharedBrowser, tryDemo } from "../support/browser.ts";
import { addFile, run, say, startModelService } from "../support/model-service.ts";
import { PARTIAL_CHECK } from "../support/product.ts";
import { closeVisitors } from "../support/screens.ts";
import { sharedProduct } from "../support/shared-product.ts";
import { SLOW, step } from "../support/suites.ts";

const model = await startModelService();
const product = await sharedProduct(PARTIAL_CHECK);
const browser = await sharedBrowser();
let workspace: Awaited<ReturnType<typeof tryDemo>>;
let user: ReturnType<typeof apiClient>;
const pageErrors = [];

beforeAll(async () => {
  const page = await newVisitor(browser, product);
  page.on("pageerror", (error) => pageErrors.push(error.message));
  workspace = await tryDemo(page);
  user = apiClient(product, await workspace.token());
});

afterAll(async () => {
  await closeVisitors(browser, product.url);
  model.close();
});

const button = (name) => workspace.log.getByRole("button", { name });
const lastReply = () => workspace.log.locator("article:not([data-role=user])").last();
const versionCount = async () => (await user.session(workspace.sessionId()).versions()).length;

async function replyAfter(action) {
  const replies = workspace.log.locator("article:not([data-role=user])");
  const before = await replies.count();
  await action();
  await replies.nth(before).waitFor();
  return lastReply().textContent();
}

const ask = (text) => replyAfter(() => workspace.send(text));

const edited = step("the first direct edit works, says that no model made it, and can be edited again", async () => {
  expect(await ask('Change "Become a host" to "List your home"')).toContain("Made without a model");
  await workspace.preview.getByRole("link", { name: "List your home" }).waitFor();

  const awkward = "<b>Earn</b> $5 {now} & *more*";
  await ask(`please REPLACE ‘list your home’ with “${awkward}”.`);
  await workspace.preview.getByRole("link", { name: awkward }).waitFor();
  expect(await workspace.summary.textContent()).toContain(awkward);
  await ask(`Rename '${awkward}' to 'Host today'`);
  await ask("Change Host today to Wishlist");
  expect(await versionCount()).toBe(5);
});

const chosen = step("a text in several places asks which, and changes only that one", SLOW, async () => {
  await edited();
  expect(await ask('Change "Wishlist" to "Saved"')).toMatch(/appears in \d+ places/);
  expect(await versionCount()).toBe(5);
  await replyAfter(() => button(/^Header/).click());
  await workspace.preview.locator('a[href="/host"]').getByText("Saved").waitFor();
  expect((await user.session(workspace.sessionId()).versions()).at(-1).files).toEqual(["src/components/Header.tsx"]);
});

test("a text that is nowhere says so", async () => {
  expect(await ask('Change "No such words" to "Others"')).toContain("“No such words” was not found");
});

test("every suggestion makes a version by hot reload, in reverse order and after other edits", SLOW, async () => {
  await chosen();
  const frame = await workspace.previewFrame();
  await frame.evaluate(() => (window.isUnreloaded = true));
  const appearance = () => frame.evaluate(() => document.body.innerHTML);
  for (const { title } of SCENARIOS.toReversed()) {
    const versions = await versionCount();
    const before = await appearance();
    const reply = await replyAfter(() => workspace.page.getByRole("button", { name: title }).click());
    expect(reply, title).toContain("Made without a model");
    expect(await versionCount()).toBe(versions + 1);
    await expect.poll(appearance).not.toBe(before);
  }
  expect(await frame.evaluate(() => window.isUnreloaded)).toBe(true);
  expect(pageErrors).toEqual([]);

  const { message } = await user.call("POST", "/demos/airbnb-clone/apply-scenario", {
    scenario_name: SCENARIOS[0].name,
  });
  expect((await user.session(workspace.sessionId()).replyTo(message)).result.kind).toBe("unchanged");
  await workspace.log.getByText("already has this").waitFor();
});

test("any other request is kept, and after connecting one click runs it", SLOW, async () => {
  expect(await ask("Add a page for press enquiries")).toContain("It is kept");
  expect(await ask('Change "Prices are in US dollars." to "All in dollars."')).toContain("Made without a model");
  expect(model.calls).toEqual([]);

  const [popup] = await Promise.all([workspace.page.waitForEvent("popup"), button("Connect Codex").last().click()]);
  await popup.getByLabel("OpenAI API key").fill(model.key);
  await popup.getByRole("button", { name: "Connect with key" }).click();
  await workspace.page.getByText("Using OpenAI API key").waitFor();

  model.script(addFile("src/press.txt", "Press"), say("The press page is there."));
  expect(await replyAfter(() => button("Run my request").last().click())).not.toContain("without a model");
  expect(model.calls[0].text).toContain("Add a page for press enquiries");
});

test("a suggestion that no longer fits goes to Codex if connected, and otherwise changes nothing", SLOW, async () => {
  await user.connectKey(model.key);
  const session = await user.demoSession();
  model.script(
    run("rm -r src/components src/pages; echo 'document.body.append(\"Empty\")' > src/main.tsx"),
    say("Cleared."),
    say("There is nothing to add it to."),
  );
  await session.ask("Clear the app");
  const { name, prompt } = SCENARIOS[0];
  const suggest = () => session.ask(prompt, { intent: { type: "scenario", name } });
  expect((await suggest()).result.made_by).toBe("codex");

  await user.call("DELETE", "/codex-auth/auth/disconnect");
  expect((await suggest()).content).toContain("no longer fits");
  expect(await session.versions()).toHaveLength(2);
});
