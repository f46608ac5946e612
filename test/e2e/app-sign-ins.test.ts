// @module-tag slow
import { afterAll, afterEach, expect, test } from "vitest";
import { manifest } from "../support/archives.ts";
import { launchBrowser } from "../support/browser.ts";
import { serveOnLoopback } from "../support/loopback.ts";
import { run, say, startModelService, useTool } from "../support/model-service.ts";
import { audit, button, closeVisitors, openImported } from "../support/screens.ts";
import { sharedProduct } from "../support/shared-product.ts";

const model = await startModelService();

/** An outside sign-in service. It refuses frames and cuts a window off from its opener, as the large ones do. */
const provider = await serveOnLoopback((request, response) => {
  const query = new URL(request.url, "http://provider").searchParams;
  const headers = { "x-frame-options": "DENY", "cross-origin-opener-policy": "same-origin" };
  const back = `${query.get("redirect_uri")}?code=granted&state=${query.get("state")}`;
  response.writeHead(200, { ...headers, "content-type": "text/html" }).end(`<a href="${back}">Continue as Pat</a>`);
});
const PROVIDER = `http://sign-in.test:${provider.port}`;

const HOST_RULES = "MAP sign-in.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE *.localhost";

const product = await sharedProduct({}, { apiKey: model.key });
const browser = await launchBrowser([`--host-resolver-rules=${HOST_RULES}`]);
afterEach(() => closeVisitors(browser, product.url));
afterAll(() => Promise.all([browser.close(), model.close(), provider.close()]));

const serving = (handler) => ({
  "package.json": manifest({ scripts: { start: "node server.js" } }),
  "server.js": `require("http").createServer(({ url, headers }, out) => {
    const { pathname, searchParams: query } = new URL(url, "http://app");
    const page = (html) => out.setHeader("content-type", "text/html; charset=utf-8").end(html);
    const go = (location, cookie = []) => out.writeHead(302, { location, "set-cookie": cookie }).end();
    ${handler}
  }).listen(4567);`,
});

test("HTTP Basic sign-in works in the preview, and the check is signed in with it", async () => {
  const { page, panel, preview, session } = await openImported(
    browser,
    product,
    serving(`if (headers.authorization !== "Basic " + Buffer.from("pat:grüß").toString("base64"))
      return out.writeHead(401, { "www-authenticate": 'Basic realm="staff"' }).end("Denied");
    page("<h1>Orders</h1><p>Cookies: " + headers.cookie);`),
  );
  for (const password of ["wrong", "grüß"]) {
    await preview.getByLabel("User name").fill("pat");
    await preview.getByLabel("Password").fill(password);
    await button(preview, "Sign in").click();
    await preview.getByText(password === "wrong" ? "were not accepted" : "Cookies: undefined").waitFor();
  }
  model.script(run("sed -i s/Orders/Sales/ server.js"), say("Renamed."));
  await page.getByPlaceholder("Describe what").fill("Rename the heading");
  await button(page, "Send").click();
  await preview.getByText("Sales").waitFor();
  await expect.poll(async () => (await session.versions()).at(-1).verdict?.status).toBe("passed");
  await panel.getByText("Live", { exact: true }).waitFor();
});

const SIGNS_IN_ELSEWHERE = `const outside = (back) => "${PROVIDER}/authorize?state=s1&redirect_uri=" + back + "/callback";
  if (pathname === "/login") return go(outside("http://localhost:4567"), "state=s1; Path=/");
  if (pathname === "/callback") return headers.cookie?.includes("state=" + query.get("state")) ? go("/", "user=Pat; Path=/") : page("Bad state");
  page(headers.cookie?.includes("user=Pat") ? "Hello Pat" : '<a href="/login">By the server</a> <a href="${PROVIDER}/help">Help</a>' +
    '<button onclick="document.cookie = \\'state=s1\\'; location = \\'' + outside("' + location.origin + '") + '\\'">By the page</button>');`;

test("an outside sign-in is finished in a window, and the frame comes back signed in", async () => {
  const { page, panel, preview, session } = await openImported(browser, product, serving(SIGNS_IN_ELSEWHERE));
  await preview.getByRole("link", { name: "Help" }).click();
  await panel.getByText("The app leads to sign-in.test").waitFor();
  await button(panel, "Dismiss").click();
  await button(preview, "By the page").click();
  await panel.getByText(`${(await session.status()).preview_url}/callback`).waitFor();
  await audit(page, "an outside sign-in");
  const opened = page.context().waitForEvent("page");
  await button(panel, "Open it in a window").click();
  await (await opened).getByRole("link", { name: "Continue as Pat" }).click();
  await preview.getByText("Hello Pat").waitFor();
});

test("a sign-in that is registered for localhost is finished by pasting where its window ended", async () => {
  const { page, panel, preview } = await openImported(browser, product, serving(SIGNS_IN_ELSEWHERE));
  await preview.getByRole("link", { name: "By the server" }).click();
  const opened = page.context().waitForEvent("page");
  await button(panel, "Open it in a window").click();
  const address = await (await opened).getByRole("link").getAttribute("href");
  await panel.getByLabel("Paste its address here").fill(` ${address.replace("http://", "")}`);
  await preview.getByText("Hello Pat").waitFor();
});

test("an app that picks its customer by the host name is set up for the owner, who then names another", async () => {
  const { page, panel, preview } = await openImported(
    browser,
    product,
    serving(`const [, tenant] = /^(\\w+)\\.shop\\.test:/.exec(headers.host) ?? [];
    if (!tenant) return out.writeHead(500).end("No such customer");
    pathname === "/" ? go("http://" + headers.host + "/home", "seen=1; Domain=shop.test") : page("Shop of " + tenant + " " + headers.cookie);`),
  );
  model.script(useTool("try_recipe", { host_name: "acme.shop.test" }), say("It now opens as Acme."));
  await button(panel, "Set it up for me").click();
  await page.getByRole("log").getByText("saved it in the session's settings").waitFor();
  await preview.getByText("Shop of acme seen=1").waitFor();

  await button(panel, "Session settings").click();
  await page.getByRole("dialog").getByText("acme.shop.test").click();
  await page.getByLabel("Host name that the app sees").fill("https://Globex.shop.test/login");
  await button(page, "Save and restart").click();
  await preview.getByText("Shop of globex").waitFor();
});
