// @module-tag slow
import { afterAll, afterEach, expect, test } from "vitest";
import { newVisitor, sharedBrowser } from "../support/browser.ts";
import { DESK_APP, DESK_PASSWORDS } from "../support/desk-app.ts";
import { run, say, startModelService } from "../support/model-service.ts";
import { audit, button, closeVisitors, openImported, previewIsLive } from "../support/screens.ts";
import { sharedProduct } from "../support/shared-product.ts";

const model = await startModelService();
const [product, browser] = await Promise.all([sharedProduct({}, { apiKey: model.key }), sharedBrowser()]);
afterEach(() => closeVisitors(browser, product.url));
afterAll(() => model.close());

test("an owner keeps two test users, who are signed in afresh for the check, after a restart and for each reviewer", async () => {
  const { page, panel, preview, session, user, send } = await openImported(browser, product, DESK_APP);
  const viewAs = panel.getByLabel("View as");
  async function signIn(name, password = DESK_PASSWORDS[name]) {
    await preview.getByLabel("User").fill(name);
    await preview.getByLabel("Password").fill(password);
    await button(preview, "Continue").click();
  }
  async function keepAs(name) {
    await panel.getByLabel("Test user's name").fill(name);
    await audit(page, "the offer to keep a sign-in");
    await button(panel, "Keep as test user").click();
    await panel.locator("select[aria-busy=false]").waitFor();
    await expect.poll(() => viewAs.inputValue()).toBe(name);
  }
  async function greetWith(word) {
    model.script(run(`sed -i 's/return "[A-Za-z]*, "/return "${word}, "/' server.js`), say("Done."));
    await send(`Say ${word}`);
    const sent = async () => (await session.messages()).find(({ content }) => content === `Say ${word}`);
    await expect.poll(sent).toBeDefined();
    return (await session.replyTo(await sent())).result.verdict.status;
  }

  await signIn("ada");
  await preview.getByText("Hello, ada").waitFor();
  expect(await greetWith("Hi"), "checked with the user's own sign-in, though none is kept").toBe("passed");

  await signIn("ada");
  await keepAs("Admin");
  await preview.getByText("Hi, ada").waitFor();
  await page.setViewportSize({ width: 1280, height: 900 });
  expect((await panel.getByLabel("Path in the app").boundingBox()).width).toBeGreaterThan(100);
  await viewAs.selectOption("Signed out");
  await signIn("max");
  await keepAs("Member");
  await viewAs.selectOption("Admin");
  await preview.getByText("Hi, ada").waitFor();
  await page.waitForTimeout(1_500);
  await previewIsLive(page);
  expect(await greetWith("Welcome")).toBe("passed");
  await preview.getByText("Welcome, ada").waitFor();

  await user.call("PUT", `/sessions/${session.id}/review`, { starts_signed_in: true, signed_in_as: "member" });
  const { url } = await user.call("POST", `/sessions/${session.id}/review`);
  const reviewers = [];
  for (const visitor of [await newVisitor(browser, product), await newVisitor(browser, product)]) {
    await visitor.goto(url);
    reviewers.push(visitor.frameLocator("iframe"));
    await reviewers.at(-1).getByText("Welcome, max").waitFor();
  }
  await button(reviewers[0], "Abmelden").click();
  await reviewers[0].getByLabel("Password").waitFor();
  await reviewers[1]
    .locator("body")
    .evaluate(() => fetch("/").then(({ url }) => (document.body.textContent = `At ${new URL(url).pathname}.`)));
  await reviewers[1].getByText("At /.").waitFor();

  model.script(run("sed -i s/dummy-admin-pw/another/ server.js"), say("Done."));
  await send("Change the password");
  await panel.getByText("Signing in as Admin did not work").waitFor();
  expect(await viewAs.inputValue()).toBe("Signed out");
  await audit(page, "a test user that cannot sign in");
  expect(JSON.stringify([await user.call("GET", "/apps"), await session.messages()])).not.toMatch(/dummy-\w+-pw/);
});
