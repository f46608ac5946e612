// @module-tag slow
import { once } from "node:events";
import { createServer } from "node:https";
import { afterAll, expect, test, vi } from "vitest";
import { findBrowser } from "../../sandbox-host/check/browser/find-browser.ts";
import { makeCertificate } from "../support/certificate.ts";
import { serveOnLoopback } from "../support/loopback.ts";
import { addFile, addTest, say, toolOutputIn, useTool } from "../support/model-service.ts";
import { startInProcessHost } from "./in-process.ts";

const { model, sessionOf, close } = await startInProcessHost();
const browserPath = await findBrowser();

const calls = [];
/** Plays every public host, as the operator's proxy, and also a staging API. */
function answer({ method, url }, response) {
  calls.push(`${method} ${url}`);
  response.setHeader("access-control-allow-origin", "*");
  if (url.endsWith("/money.js"))
    response.setHeader("content-type", "text/javascript").end("window.Money = (n) => '$' + n;");
  else response.end("42 in stock");
}
const internet = await serveOnLoopback(answer);
vi.stubEnv("http_proxy", internet.url);
vi.stubEnv("no_proxy", "localhost,127.0.0.1");
afterAll(async () => {
  internet.close();
  await close();
});

const shop = (head, script = "price.textContent = 5;") => ({
  "index.html": `<!doctype html>${head}<h1>Shop</h1><p id="price"></p><button id="buy">Reserve</button><script src="app.js"></script>`,
  "app.js": script,
});

function rewrite(session, script, ...tests) {
  model.script(addFile("app.js", script), ...tests, say("Done."), say("I cannot."), say("I cannot."));
  return session.ask("Do it");
}

test("a change that uses a public CDN's script is checked with it, and a real fault is still caught", async () => {
  const session = await sessionOf(shop('<script src="http://cdn.jsdelivr.net/money.js"></script>'), { browserPath });
  expect(
    await rewrite(session, "price.textContent = Money(5);", addTest("In dollars", [{ expect: "$5" }])),
  ).toMatchObject({
    kind: "changed",
    verdict: { status: "passed" },
  });
  expect(calls).toContain("GET http://cdn.jsdelivr.net/money.js");
  expect(await rewrite(session, "price.textContent = Monee(5);")).toMatchObject({ kind: "set_aside" });
  expect(session.workspace.app.server.state.blocked_hosts).toEqual([]);
});

test.each([
  ["as the page loads", "price.textContent = Money(5);"],
  ["after a click", "buy.onclick = () => (price.textContent = Money(5));"],
])("any other host is offered, and an error %s is not blamed on the change", async (_when, script) => {
  const session = await sessionOf(shop('<script src="http://assets.example.com/money.js"></script>'), { browserPath });
  calls.length = 0;
  const { kind, verdict } = await rewrite(session, script);
  expect([kind, calls]).toEqual(["changed", []]);
  expect(verdict.status).not.toBe("passed");
  expect(verdict.note).toMatch(/script from assets\.example\.com.*Money is not defined/);
  const { server } = session.workspace.app;
  expect(server.state.blocked_hosts).toEqual([{ host: "assets.example.com", can_allow: true, by_check: true }]);
  expect(await rewrite(session, "null.price;")).toMatchObject({ kind: "set_aside" });

  session.settings.allowed_hosts = ["assets.example.com"];
  await session.start();
  expect((await session.goBack("check", 3)).verdict.note).toBe(
    "No test fails without the change to app.js and passes with it.",
  );
  expect(server.state.blocked_hosts).toEqual([]);
});

test("an error that the user's own preview reports, with the script loaded, still sets the change aside", async () => {
  const session = await sessionOf(shop('<script src="http://assets.example.com/money.js"></script>'), { browserPath });
  const { errors } = session.workspace.preview;
  const reporting = setInterval(async () => {
    if ((await session.running("app.js"))?.includes("Monee")) errors.note("ReferenceError: Monee is not defined");
  }, 50);
  const outcome = await rewrite(session, "price.textContent = Monee(5);").finally(() => clearInterval(reporting));
  expect(outcome).toMatchObject({ kind: "set_aside" });
});

test("Codex reads from an allowed API, and writes to it only once the owner allows that", async ({
  onTestFinished,
}) => {
  const { caFile, key, cert, remove } = await makeCertificate("127.0.0.1");
  const staging = createServer({ key, cert }, answer).listen(0, "127.0.0.1");
  onTestFinished(() => Promise.all([staging.close(), remove()]));
  await once(staging, "listening");
  const host = `127.0.0.1:${staging.address().port}`;
  const script = `fetch("https://${host}/stock").then((answer) => answer.text()).then((text) => (price.textContent = text));
    buy.onclick = () => fetch("https://${host}/reserve", { method: "POST", body: "one" });`;
  const session = await sessionOf(shop("", script), { browserPath, caFile, EGRESS_ALLOW: [host] });
  const reserve = async () => {
    calls.length = 0;
    model.script(useTool("look"), useTool("click", { element: "Reserve" }), say("Tried."));
    await session.ask("Try to reserve");
    expect(toolOutputIn(model.calls[1])).toContain("42 in stock");
    return calls.filter((call) => call.startsWith("POST"));
  };
  expect(await reserve()).toEqual([]);
  expect(toolOutputIn(model.calls[2])).toContain(`POST ${host}/reserve`);

  session.settings.may_save_outside = true;
  await session.start();
  expect(await reserve()).toEqual(["POST /reserve"]);
});
