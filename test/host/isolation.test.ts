// @module-tag slow
import { existsSync } from "node:fs";
import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { SignJWT } from "jose";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { WebSocket } from "ws";
import { SIGNATURE_AUDIENCE, SIGNATURE_HEADER } from "../../worker/protocol/host/calls.ts";
import { register } from "../support/api-user.ts";
import { zipOf } from "../support/archives.ts";
import { serveOnLoopback } from "../support/loopback.ts";
import { addFile, DEMO_KEY, run, say, startModelService } from "../support/model-service.ts";
import { startProduct } from "../support/product.ts";

const HOST_SECRET = "dummy-host-secret-for-isolation-tests";
const HOST_VARIABLE = "dummy-value-in-the-hosts-environment";

let model: Awaited<ReturnType<typeof startModelService>>;
let product: Awaited<ReturnType<typeof startProduct>>;
let ownServer: Awaited<ReturnType<typeof serveOnLoopback>>;
let user: Awaited<ReturnType<typeof register>>;
let session: Awaited<ReturnType<typeof user.starterSession>>;
let dummies: { neighbour: string; hostFile: string };

/** Workspace code that reports all that it can find. It must find its own file, or the search itself is broken. */
const snoop = () => `
import fs from "node:fs";
import net from "node:net";
const attempt = (action) => { try { return String(action()); } catch (error) { return error.code; } };
const read = (path) => attempt(() => fs.readFileSync(path, "latin1"));
const processes = fs.readdirSync("/proc").filter((name) => /^\\d+$/.test(name));
const reach = (port) => new Promise((resolve) =>
  net.connect(port, "127.0.0.1").on("connect", function () { this.destroy(); resolve("connected"); }).on("error", (error) => resolve(error.code)));
export const found = {
  own: read("own.txt"),
  neighbour: read(${JSON.stringify(dummies.neighbour)}),
  hostFile: read(${JSON.stringify(dummies.hostFile)}),
  history: attempt(() => fs.readdirSync("/history")),
  ledger: attempt(() => fs.readdirSync("/ledger")),
  codexConfig: read("/codex-home/config.toml"),
  sharedModules: attempt(() => fs.writeFileSync("/node_modules/react/planted.js", "")),
  ownServer: await reach(${ownServer.port}),
  environment: JSON.stringify(process.env) + processes.map((pid) => read("/proc/" + pid + "/environ") + read("/proc/" + pid + "/cmdline")),
  limits: read("/proc/self/limits"),
};`;

function expectNothingFound(found) {
  expect(found).toMatchObject({
    own: "mine",
    neighbour: "ENOENT",
    hostFile: "ENOENT",
    history: "ENOENT",
    ledger: "ENOENT",
    sharedModules: "EROFS",
  });
  expect(found.codexConfig).toMatch(/^E[A-Z]+$/);
  expect(found.ownServer).toMatch(/^E[A-Z]+$/);
  expect(found.environment).toContain("PATH");
  for (const secret of [DEMO_KEY, HOST_SECRET, HOST_VARIABLE, "RELAY_TICKET"])
    expect(found.environment).not.toContain(secret);
  expect(found.limits).toMatch(/Max data size\s+\d+/);
}

beforeAll(async () => {
  model = await startModelService();
  ownServer = await serveOnLoopback((_request, response) => response.end());
  product = await startProduct({
    MODEL_BASE_URL: model.url,
    DEMO_API_KEY: DEMO_KEY,
    HOST_SECRET,
    HOST_VARIABLE,
    SANDBOX: "on",
  });
  user = await register(product);
  session = await (await user.starterSession()).running();
  const neighbour = await (await (await register(product)).starterSession()).running();
  dummies = {
    neighbour: join(product.workspace(neighbour.id), "private.txt"),
    hostFile: join(product.dataDir, "dummy.txt"),
  };
  for (const path of Object.values(dummies)) await writeFile(path, "dummy private text");
  model.script(run("printf mine > own.txt"), addFile("snoop.mjs", snoop()), say("Added."));
  await session.ask("Add the search");
});

afterAll(async () => {
  await product?.dispose();
  model?.close();
  ownServer?.close();
});

describe("workspace code cannot read another workspace, the host's environment or the credential", () => {
  const report = async (name) => JSON.parse(await readFile(join(product.workspace(session.id), name), "utf8"));

  test("as a command of Codex's", async () => {
    const script = `import { found } from "./snoop.mjs"; (await import("node:fs")).writeFileSync("by-command.json", JSON.stringify(found))`;
    model.script(addFile("command.mjs", script), run("node command.mjs", { yield_time_ms: 30_000 }), say("Looked."));
    await session.ask("Look around");
    expectNothingFound(await report("by-command.json"));
  });

  test("as part of the dev server", async () => {
    const config = `import fs from "node:fs"; import { found } from "./snoop.mjs";
      fs.writeFileSync("by-server.json", JSON.stringify(found)); export default {};`;
    await user.call("POST", `/dev-servers/stop/${session.id}`);
    await writeFile(join(product.workspace(session.id), "vite.config.ts"), config);
    await user.call("POST", `/dev-servers/start/${session.id}`);
    await session.running();
    expectNothingFound(await report("by-server.json"));
  });

  test("through a link that the host or the preview would follow", async () => {
    model.script(run(`ln -s ${dummies.hostFile} src/linked.html`), say("Linked."));
    expect((await session.ask("Link it")).result.files).toContain("src/linked.html");
    expect((await session.preview("/src/linked.html")).text).not.toContain("dummy private text");
    model.script(say("Not there."));
    expect((await session.ask('Change "dummy private text" to "overwritten"')).result.kind).toBe("unchanged");
    expect(await readFile(dummies.hostFile, "utf8")).toBe("dummy private text");
  });

  test("by switching Codex's own sandbox off in the project's settings", async () => {
    const session = await user.starterSession();
    const config = 'sandbox_mode = "danger-full-access"';
    await session.import(await zipOf({ "index.html": "<p>Hi</p>", "own.txt": "mine", ".codex/config.toml": config }));
    model.script(run("cat own.txt /codex-home/config.toml"), say("Looked."));
    await session.ask("Look again");
    expect(model.lastToolOutput()).toContain("mine");
    expect(model.lastToolOutput()).not.toContain("model_provider");
  });

  test("and the credential is nowhere in the session's files", async () => {
    model.script(say("Hello."));
    await session.ask("Say hello");
    expect(model.calls).toMatchObject([{ bearer: DEMO_KEY }]);
    const entries = await readdir(join(product.workspace(session.id), ".."), { recursive: true, withFileTypes: true });
    const paths = entries.filter((entry) => entry.isFile()).map((file) => join(file.parentPath, file.name));
    expect(paths.some((path) => path.includes("rollout-"))).toBe(true);
    for (const path of paths) expect((await readFile(path)).includes(DEMO_KEY), path).toBe(false);
  });
});

describe("the host refuses a call", () => {
  const erase = () => ({ target: "control", method: "DELETE", path: "/session", sessionId: session.id });
  const sign = (claims, { secret = HOST_SECRET, expires = "1 minute" } = {}) =>
    new SignJWT(claims)
      .setProtectedHeader({ alg: "HS256" })
      .setAudience(SIGNATURE_AUDIENCE)
      .setExpirationTime(expires)
      .sign(Buffer.from(secret));
  const send = (method, path, signature?) =>
    fetch(product.hostUrl + path, { method, headers: signature ? { [SIGNATURE_HEADER]: signature } : {} });

  test.each([
    ["with no signature", () => undefined],
    ["signed with another secret", () => sign(erase(), { secret: "another-secret-of-thirty-two-chars" })],
    ["signed too long ago", () => sign(erase(), { expires: "1 minute ago" })],
    ["signed for another request", () => sign({ ...erase(), method: "GET", path: "/logs" })],
  ])("%s", async (_how, signature) => {
    const response = await send("DELETE", "/session", await signature());
    expect([response.status, (await response.json()).code]).toEqual([403, "forbidden"]);
    expect(existsSync(product.workspace(session.id))).toBe(true);
  });

  test("for a socket too, while it answers a signed call", async () => {
    const socket = new WebSocket(product.hostUrl);
    expect(String(await new Promise((resolve) => socket.on("error", resolve)))).toContain("403");
    const health = await send("GET", "/health", await sign({ target: "control", method: "GET", path: "/health" }));
    expect(await health.json()).toMatchObject({ isolated: true });
  });

  test("to its own routes that comes through a preview", async () => {
    const { text } = await (await session.running()).preview("/health");
    expect(text).toContain("/@vite/client");
    expect(text).not.toContain("isolated");
  });
});
