// @module-tag slow
import { once } from "node:events";
import { serve } from "@hono/node-server";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from "vitest";
import { register } from "../support/api-user.ts";
import { newVisitor, sharedBrowser, workspaceOf } from "../support/browser.ts";
import { createChatGptIssuer } from "../support/chatgpt-issuer.ts";
import { addFile, refuse, say, startModelService } from "../support/model-service.ts";
import { PARTIAL_CHECK, startProduct } from "../support/product.ts";
import { signInWith } from "../support/screens.ts";

const issuer = await createChatGptIssuer();
const issuerServer = serve({ fetch: issuer.fetch, hostname: "127.0.0.1", port: 0 });
await once(issuerServer, "listening");
const model = await startModelService({ isPlanToken: issuer.isLiveToken });
const browser = await sharedBrowser();

let product: Awaited<ReturnType<typeof startProduct>>;
let user: Awaited<ReturnType<typeof register>>;
let page: Awaited<ReturnType<typeof newVisitor>>;

beforeAll(async () => {
  product = await startProduct({
    ...PARTIAL_CHECK,
    MODEL_BASE_URL: model.url,
    CHATGPT_ISSUER: `http://127.0.0.1:${issuerServer.address().port}`,
  });
});

afterAll(async () => {
  await product?.dispose();
  issuerServer.close();
  model.close();
});

beforeEach(async () => {
  issuer.account.plan = "plus";
  user = await register(product, "connected");
  page = await newVisitor(browser, product);
  await signInWith(page, user.token);
  await page.goto("/dashboard");
});

afterEach(async () => {
  await page.context().close();
  await user.call("POST", "/dev-servers/cleanup");
});

const button = (name, within = page) => within.getByRole("button", { name, exact: true });

async function openPopup(trigger = button("Connect Codex").first()) {
  const [popup] = await Promise.all([page.waitForEvent("popup"), trigger.click()]);
  return popup;
}

async function signIn(decision = "Allow", popup?) {
  const opened = popup ?? (await openPopup());
  await button("Continue with ChatGPT", opened).click();
  await opened.getByRole("link", { name: decision }).click();
  return opened;
}

async function connectedWorkspace() {
  await button("Got it", await signIn()).click();
  await page.goto(`/chat/${(await user.starterSession()).id}`);
  await page.getByText("Using ChatGPT plan").waitFor();
  return workspaceOf(page);
}

test("a first sign-in, Remove Codex, and a later sign-in", async () => {
  const first = await signIn();
  await first.getByText("You're using your ChatGPT plan").waitFor();
  await button("Got it", first).click();
  await button("Remove Codex").click();
  await page.getByText("Not Connected").waitFor();
  expect(issuer.grants.at(-1).revoked).toBe(true);

  const later = await signIn();
  await button("Remove Codex").waitFor();
  await expect.poll(() => later.isClosed()).toBe(true);
  expect(issuer.authorizations.slice(-2).map(({ client_id }) => client_id)).toEqual([
    "dynamic_agent_client",
    issuer.grants.at(-1).clientId,
  ]);
});

test("denial says so, a refused code is authorised afresh once, and a key still works", async () => {
  const popup = await signIn("Deny");
  await popup.getByText("Sign-in was cancelled").waitFor();
  issuer.account.plan = "free";
  await signIn("Allow", popup);
  await popup.getByRole("link", { name: "Allow" }).click();
  await popup.getByText("OpenAI did not complete the sign-in").waitFor();
  expect(issuer.authorizations.at(-1).client_id).toMatch(/^oaiapp_/);

  model.keys.add("sk-dummy-own-key");
  await popup.getByLabel("OpenAI API key").fill("sk-dummy-typo");
  await button("Connect with key", popup).click();
  await popup.getByText("did not accept this key").waitFor();
  await popup.getByLabel("OpenAI API key").fill("sk-dummy-own-key");
  await button("Connect with key", popup).click();
  await button("Remove Codex").waitFor();
});

test("a closed popup can be opened again, and a blocked one says what to do", async () => {
  const closed = await openPopup();
  await button("Continue with ChatGPT", closed).waitFor();
  await closed.close();
  const again = await openPopup();
  await button("Continue with ChatGPT", again).waitFor();
  await again.close();

  await page.evaluate(() => (window.open = () => null));
  await button("Connect Codex").first().click();
  await page.getByText("Popup blocked. Please allow popups for this site.").waitFor();
});

test("a sign-in that outlasts the 60 s of polling still completes", async () => {
  await page.clock.install();
  await page.reload();
  const popup = await openPopup();
  await button("Continue with ChatGPT", popup).click();
  await popup.getByRole("link", { name: "Allow" }).waitFor();
  await page.clock.fastForward(90_000);
  await expect.poll(() => button("Connect Codex").first().locator("[class*=animate-tick]").count()).toBe(0);
  await popup.getByRole("link", { name: "Allow" }).click();
  await button("Remove Codex").waitFor();
});

test("a token that expires in mid-turn is refreshed; after Remove Codex no turn can use the plan", async () => {
  const workspace = await connectedWorkspace();
  const refreshes = issuer.refreshes;
  const expireThenEdit = () => {
    issuer.expireAccessTokens();
    return addFile("notes.txt", "hello");
  };
  model.script(expireThenEdit, say("Added your notes."));
  await workspace.send("Add notes");
  await workspace.summary.getByText("Added your notes.").waitFor();
  expect(issuer.refreshes).toBe(refreshes + 1);
  expect(model.calls[1].bearer).not.toBe(model.calls[0].bearer);

  await button("Remove Codex").click();
  await button("Connect Codex").waitFor();
  model.script(say("never"));
  await workspace.send("Add more");
  await workspace.log.getByText("needs Codex").waitFor();
  expect(model.calls).toEqual([]);
});

test("a usage limit says what to do, and one click retries", async () => {
  const workspace = await connectedWorkspace();
  model.script(refuse(429, { error: { code: "subscription_sharing_usage_limit_exceeded" } }), say("Here it is."));
  await workspace.send("Tell me something");
  await workspace.log.getByText("Usage limit reached").waitFor();
  expect(await workspace.log.getByRole("link", { name: "Manage usage" }).getAttribute("href")).toBe(
    "https://chatgpt.com/settings/usage",
  );
  await button("Retry", workspace.log).click();
  await workspace.log.getByText("Here it is.").waitFor();
});
