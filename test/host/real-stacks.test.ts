// @module-tag slow

import { once } from "node:events";
import { createServer } from "node:https";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { WebSocket, WebSocketServer } from "ws";
import { findBrowser } from "../../sandbox-host/check/browser/find-browser.ts";
import { MAILBOX_PORT } from "../../worker/protocol/api/recipe.ts";
import { manifest } from "../support/archives.ts";
import { makeCertificate } from "../support/certificate.ts";
import { sendJson, serveOnLoopback } from "../support/loopback.ts";
import { addTest, say } from "../support/model-service.ts";
import { startNpmRegistry } from "../support/npm-registry.ts";
import { WAIT_TIMEOUT_MS } from "../support/timeouts.ts";
import { startInProcessHost } from "./in-process.ts";

const { model, sessionOf, close } = await startInProcessHost();
const browserPath = await findBrowser();
afterAll(close);

const serving = (page) =>
  `require("http").createServer((_, out) => out.setHeader("content-type", "text/html").end(${page})).listen(process.env.PORT);`;
const starting = (start) => manifest({ scripts: { start } });
const stateOf = (session) => session.workspace.app.server.state;

test("set-up files are read as people write them", async () => {
  const session = await sessionOf({
    "package.json": starting("sh start.sh"),
    Procfile: "\ufeffrelease:\ttouch released\r\n",
    "start.sh": "GREETING=Hello exec node server.js",
    ".env.example": 'SITE=\u0024{SITE_NAME:-Corner shop}\nTITLE="$SITE online"',
    "server.js": serving('[process.env.GREETING, process.env.TITLE, require("fs").existsSync("released")].join()'),
  });
  expect(await session.preview("/")).toBe("Hello,Corner shop online,true");
});

test("a compiler's own port is not taken for the app, which comes up later", async () => {
  const helper = 'require("http").createServer((_, out) => out.writeHead(404).end("Cannot GET /")).listen(4001);';
  const session = await sessionOf({
    "package.json": starting("node server.js"),
    "server.js": `${helper} setTimeout(() => { ${serving('"Shop"')} }, 3_000);`,
  });
  expect(await session.preview("/")).toBe("Shop");
});

test("a server without a home page is not passed off as the app", async () => {
  const server = 'require("http").createServer((_, out) => out.writeHead(404).end()).listen(process.env.PORT);';
  const session = await sessionOf({ "package.json": starting("node server.js"), "server.js": server });
  expect(stateOf(session).parts).toMatchObject([
    { detail: expect.stringContaining("no home page"), needs_set_up: true },
  ]);
});

test("a crash that a watcher holds is reported, and asks for the empty variable whose library threw", async () => {
  const session = await sessionOf({
    "package.json": starting("node --watch server.js"),
    ".env.example": "STRIPE_SECRET_KEY=\nSENTRY_DSN=\nSESSION_SECRET=\n",
    "stripe.js": 'throw new Error("Neither apiKey nor config.authenticator provided");',
    "server.js": 'require("./stripe.js");',
  });
  expect(stateOf(session)).toMatchObject({
    error: expect.stringContaining("Neither apiKey"),
    failure: { variables: ["STRIPE_SECRET_KEY"] },
  });
});

test("an app whose Node cannot be fetched runs on ours and says so, and one whose Python cannot says why not", async () => {
  const pinned = await sessionOf({
    "package.json": starting("node server.js"),
    ".nvmrc": "20",
    "server.js": serving('"Up"'),
  });
  expect(await pinned.preview("/")).toBe("Up");
  expect(stateOf(pinned).parts).toMatchObject([{ detail: expect.stringMatching(/needs node 20.*Node 24 instead/) }]);
  const python = await sessionOf({ "requirements.txt": "flask", "app.py": "app = Flask(__name__)" });
  expect(stateOf(python).error).toMatch(/^The app needs python 3.12, which could not be fetched/);
});

test("an app whose only driver is Neon's is told to name a database there", async () => {
  const registry = await startNpmRegistry();
  onTestFinished(() => registry.close());
  await registry.publish("@neondatabase/serverless", "1.0.0");
  const dependencies = { "@neondatabase/serverless": "1.0.0" };
  const files = { "package.json": manifest({ dependencies }), "server.js": serving('"Up"') };
  expect(stateOf(await sessionOf(files, { registry: registry.url })).parts).toContainEqual({
    name: "database",
    status: "failed",
    detail: expect.stringContaining("@neondatabase/serverless, which works only with"),
  });
});

test("a server that speaks only HTTPS is shown and checked", async () => {
  const { key, cert, remove } = await makeCertificate("127.0.0.1");
  await remove();
  const secure = serving('"<h1>Shop</h1>"').replace(
    '"http").createServer(',
    `"https").createServer(${JSON.stringify({ key: `${key}`, cert: `${cert}` })}, `,
  );
  const session = await sessionOf({ "package.json": starting("node server.js"), "server.js": secure }, { browserPath });
  expect(await session.preview("/")).toBe("<h1>Shop</h1>");
  model.script(
    await session.editing(["server.js", '"<h1>Shop</h1>"', '"<h1>Shop " + 6 * 7']),
    addTest("It counts", [{ expect: "Shop 42" }]),
    say("Done."),
  );
  expect((await session.ask("Count")).verdict).toMatchObject({ status: "passed" });
});

test("mail by SMTP or Resend is caught whatever server the owner names, and shown as text", async () => {
  const send = `const { SMTP_HOST: host, SMTP_PORT: port, RESEND_BASE_URL: resend } = process.env;
require(${JSON.stringify(join("/opt/reshape/node_modules", "nodemailer"))})
  .createTransport({ host, port, auth: { user: "shop", pass: "dummy" } })
  .sendMail({ from: "shop@example.com", to: "ana@example.com", subject: "Café <b>", text: "Go to http://localhost:3000/in?a=1&b=2." })
  .then(() => fetch(resend + "/emails", { method: "POST", body: JSON.stringify({ to: ["ben@example.com"], subject: "Hi" }) }))
  .then(() => { ${serving('"Up"')} });`;
  const session = await sessionOf(
    {
      "package.json": starting("node server.js"),
      "compose.yaml": "services: { mail: { image: axllent/mailpit } }",
      "server.js": send,
    },
    { project: { env: { SMTP_HOST: "smtp.example.com" } } },
  );
  const inbox = await session.preview("/", MAILBOX_PORT);
  expect(inbox).toMatch(/Hi<\/a> to ben@example.com.*Café &lt;b&gt;<\/a> to ana@example.com/);
  const [, path] = /href="([^"]+)">Café/.exec(inbox);
  expect(await session.preview(path, MAILBOX_PORT)).toContain('<a href="http://localhost:3000/in?a=1&amp;b=2">');
});

test("a front end runs against a staging API that admits only localhost:3000", async () => {
  const ADMITTED = "http://localhost:3000";
  const api = await serveOnLoopback(({ headers, url }, response) => {
    if (headers.origin !== ADMITTED) return sendJson(response, 403, {});
    sendJson(response.setHeader("access-control-allow-origin", ADMITTED), 200, { name: `Ana at ${url}` });
  });
  onTestFinished(api.close);
  const page = `'<h1>Team</h1><script>fetch("' + process.env.API_URL + '/me", { headers: { "x-app": "1" } })
    .then((answer) => answer.json()).then(({ name }) => document.body.append(name))</script>'`.replace(/\n\s*/, "");
  const session = await sessionOf(
    { "package.json": starting("node server.js"), ".env.example": "PORT=5173\nAPI_URL=", "server.js": serving(page) },
    {
      browserPath,
      EGRESS_ALLOW: [`127.0.0.1:${api.port}`],
      project: { recipe: { services: [], setup: [], processes: [], staging_api: `${api.url}/v1` } },
    },
  );
  const steps = [{ go_to: "/" }, { expect: "Ana at /v1/me" }];
  const kept = await session.workspace.recordTest(
    { title: "Me", steps, visitor: "" },
    AbortSignal.timeout(WAIT_TIMEOUT_MS),
  );
  expect(kept.steps).toEqual(steps);
});

test("a staging API's WebSocket is reached from the origin that it admits", async () => {
  const { key, cert, caFile, remove } = await makeCertificate("127.0.0.1");
  const api = createServer({ key, cert }, (_, out) =>
    out.setHeader("access-control-allow-origin", "http://localhost:3000").end(),
  );
  new WebSocketServer({ server: api }).on("connection", (socket, { headers }) =>
    socket.on("message", (text) => socket.send(`${text} from ${headers.origin}`)),
  );
  await once(api.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => remove(api.close()));
  const address = `127.0.0.1:${api.address().port}`;
  const recipe = { services: [], setup: [], processes: [], staging_api: `https://${address}` };
  const session = await sessionOf(
    { "package.json": starting("node server.js"), "server.js": serving('"Up"') },
    { caFile, EGRESS_ALLOW: [address], project: { recipe } },
  );
  const { socketPath } = await session.workspace.app.target();
  const headers = { host: "localhost:8787", origin: "http://localhost:5173" };
  const socket = new WebSocket(`ws+unix:${socketPath}:/live`, { headers });
  await once(socket, "open");
  socket.send("Hello");
  expect(`${(await once(socket, "message"))[0]}`).toBe("Hello from http://localhost:3000");
  socket.close();
});

test("files that Git LFS keeps are named as missing", async () => {
  const session = await sessionOf();
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${"a".repeat(64)}\nsize 12345\n`;
  const files = { "index.html": "<h1>Shop</h1>".padEnd(150), "a.txt": "7\n".repeat(70), "img/logo.png": pointer };
  expect((await session.import(files)).summary).toContain(
    "Git LFS and were not fetched, so the app lacks them: img/logo.png.",
  );
});
