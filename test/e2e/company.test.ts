// @module-tag slow
import { afterAll, afterEach, beforeAll, expect, test, vi } from "vitest";
import { apiClient } from "../support/api-user.ts";
import { zipOf } from "../support/archives.ts";
import { newVisitor, sharedBrowser, workspaceOf } from "../support/browser.ts";
import { run, say, startModelService } from "../support/model-service.ts";
import { startOidcProvider } from "../support/oidc-provider.ts";
import { npmRun, PARTIAL_CHECK, type Product, startProduct } from "../support/product.ts";
import { audit, button, closeVisitors, htmlPage } from "../support/screens.ts";
import { step } from "../support/suites.ts";

const [idp, model, browser] = await Promise.all([startOidcProvider(), startModelService(), sharedBrowser()]);
let product: Product;
let provider: Awaited<ReturnType<typeof idp.admit>>;

beforeAll(async () => {
  const company = { ...idp.settings, OIDC_NAME: "Acme ID", OIDC_DOMAINS: "acme.test", SIGN_UP: "invitation" };
  product = await startProduct({ ...PARTIAL_CHECK, ...company, MODEL_BASE_URL: model.url });
  provider = await idp.admit(product.url);
});
afterEach(() => closeVisitors(browser, product.url));
afterAll(() => Promise.all([product?.dispose(), idp.close(), model.close()]));

const person = (name, more = {}) => ({ sub: name, name, email: `${name}@Acme.test`, email_verified: true, ...more });

async function operate(...words) {
  const command = npmRun(["start", "--", ...words], product.settings);
  expect(await command.ended, command.output).toBe(0);
  return command.output.trim();
}

async function signInAs(who, path = "/login") {
  const page = await newVisitor(browser, product, { viewport: { width: 320, height: 700 } });
  idp.signsIn = who;
  await page.goto(path);
  await page.getByRole("link", { name: "Sign in with Acme ID" }).click();
  return page;
}

const added = step("the pages say that it is by invitation, and the operator's first account signs in", async () => {
  const page = await newVisitor(browser, product);
  await page.goto("/");
  await page.getByText("This reshape is by invitation.").waitFor();
  expect(await page.getByRole("link", { name: /Try Demo|Sign Up/ }).count()).toBe(0);
  for (const path of ["/signup", "/demo", "/chat"]) {
    await page.goto(path);
    await page.getByText("A new account needs an invitation here.").waitFor();
  }
  await page.getByLabel("Email").fill("ana@acme.test");
  await page.getByLabel("Password").fill((await operate("add-user", "ana@acme.test")).split(" ").at(-1));
  await audit(page, "signing in by invitation");
  await button(page.getByRole("main"), "Sign In").click();
  await button(page, "Sign Out").waitFor();

  // Her earlier token ends as the provider takes the account over, and the new one takes its place.
  idp.signsIn = person("ana");
  await page.goto("/login");
  await page.getByRole("link", { name: "Sign in with Acme ID" }).click();
  await button(page, "Create New Session").waitFor();
  await page.getByRole("link", { name: "Account" }).click();
  await button(page, "Delete account").waitFor();
  expect(await button(page, "Change password").count()).toBe(0);
});

test.each([
  ["refused", undefined, "refused the request"],
  ["unverified", person("ana", { sub: "impostor", email_verified: false }), "did not confirm your email"],
  ["foreign", person("eve", { email: "eve@elsewhere.test" }), "not one of this company's"],
  ["uninvited", person("zed"), "needs an invitation"],
])("a %s answer signs nobody in, and says why", async (_, who, sentence) => {
  await added();
  const page = await signInAs(who);
  await page.getByRole("alert").getByText(sentence).waitFor();
  expect((await page.request.get("/api/auth/me")).status()).toBe(401);
});

test("an answer that has expired, is replayed or reaches another browser signs nobody in", async () => {
  await added();
  idp.signsIn = person("ana");
  async function answered() {
    const { request } = await newVisitor(browser, product);
    let url = `${product.url}/api/auth/oidc`;
    const follow = async (address) =>
      new URL((await request.get(address, { maxRedirects: 0 })).headers().location, address).href;
    while (!url.includes("/callback")) url = await follow(url);
    const { cookies } = await request.storageState();
    return { url, cookie: cookies.map(({ name, value }) => `${name}=${value}`).join("; ") };
  }
  const outcome = async ({ url, cookie }) =>
    (await fetch(url, { headers: { cookie }, redirect: "manual" })).headers.get("location").split("=")[1];
  const [good, late] = [await answered(), await answered()];
  expect([await outcome({ ...good, cookie: "" }), await outcome({ ...good, cookie: late.cookie })]).toEqual([
    "expired",
    "expired",
  ]);
  expect([await outcome(good), await outcome(good)]).toEqual(["done", "expired"]);
  const expired = vi.spyOn(provider.AuthorizationCode.prototype, "isExpired", "get").mockReturnValue(true);
  expect(await outcome(late).finally(() => expired.mockRestore())).toBe("expired");
});

test("a colleague joins through it, meets the cap, and is disabled, and the owner sees all that", async () => {
  await added();
  const ana = await signInAs(person("ana"));
  await button(ana, "Create New Session").waitFor();
  const owner = apiClient(product, await workspaceOf(ana).token());
  const session = await owner.starterSession();
  await session.import(await zipOf({ "index.html": htmlPage("<p>One</p>") }));
  const [app] = await owner.call("GET", "/apps");
  await owner.call("PUT", `/apps/${app.id}`, { api_key: model.key });
  await ana.goto(`/apps/${app.id}`);
  await ana.getByLabel("Monthly cap").fill("1.5k");
  await button(ana, "Save cap").click();
  await ana.getByText("Enter a whole number").waitFor();
  await ana.getByLabel("Monthly cap").fill("100");
  await button(ana, "Save cap").click();
  await ana.getByText("capped the key at 100 tokens").waitFor();

  const ben = await signInAs(
    person("ben"),
    (await owner.call("POST", `/apps/${app.id}/invitations`, { role: "editor" })).url,
  );
  await button(ben, "Join as ben@acme.test").click();
  await ben.getByRole("heading", { name: "People" }).waitFor();
  await ben.goto(`/chat/${session.id}`);
  const chat = workspaceOf(ben);
  model.script(run("sed -i s/One/Half/ index.html"));
  await chat.send("Count on");
  await chat.log.getByText("The cap is set by ana@acme.test").waitFor();
  expect((await session.preview("/")).text).toContain("One");
  await audit(ben, "at the cap");
  await owner.call("PUT", `/apps/${app.id}`, { monthly_token_cap: null });
  model.script(run("sed -i s/One/Two/ index.html"), say("It counts on."));
  await button(ben, "Run my request").click();
  await chat.log.getByText("It counts on.").waitFor();

  await operate("disable-user", "ben@acme.test");
  await ben.getByText("Your sign-in has ended.").waitFor();
  await (await signInAs(person("ben"))).getByText("This account is disabled.").waitFor();
  await ana.reload();
  await ana.getByText("disabled ben@acme.test").waitFor();
  const tokens = `${110 * (model.calls.length + 1)}`;
  expect(await ana.getByRole("row", { name: "ben" }).getByRole("cell").allTextContents()).toEqual([
    "2",
    tokens,
    tokens,
  ]);
  await audit(ana, "activity and usage");
});
