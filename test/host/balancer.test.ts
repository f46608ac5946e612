// @module-tag slow

import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, expect, test } from "vitest";
import { WebSocket } from "ws";
import manifestOfProduct from "../../package.json" with { type: "json" };
import { PASSWORD, register } from "../support/api-user.ts";
import { manifest, zipOf } from "../support/archives.ts";
import { jsonLines, prepareHost, startNginx } from "../support/cluster.ts";
import { addFile, DEMO_KEY, held, say, startModelService } from "../support/model-service.ts";
import { startProduct } from "../support/product.ts";
import { step } from "../support/suites.ts";
import { WAIT_TIMEOUT_MS } from "../support/timeouts.ts";

const RECOVERY = { timeout: WAIT_TIMEOUT_MS, interval: 200 };
const VARIABLE = "a-project-secret-0001";

const APP = `
import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
createServer(async (request, response) => {
  const { url, headers } = request;
  if (url.startsWith("/echo")) return response.end(JSON.stringify({ url, bytes: (await buffer(request)).length, big: headers.x_big?.length }));
  if (url === "/private") return response.writeHead(403).end("Members only");
  if (url === "/stream") return response.writeHead(200, { "content-type": "text/event-stream" }).write("data: first\\n\\n");
  if (url.endsWith(".txt")) return response.end(await readFile("." + url).catch(() => "missing"));
  response.writeHead(200, { "content-type": "text/html" }).end("<h1>Shop</h1>");
}).on("upgrade", ({ url, headers }, socket) => {
  if (url === "/rude") return socket.destroy();
  const accept = createHash("sha1").update(headers["sec-websocket-key"] + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11").digest("base64");
  socket.on("error", () => {}).write("HTTP/1.1 101 OK\\r\\nupgrade: websocket\\r\\nconnection: upgrade\\r\\nsec-websocket-accept: " + accept + "\\r\\n\\r\\n");
  socket.write(Buffer.from([0x81, 2, ...Buffer.from("hi")]));
}).listen(process.env.PORT ?? 3000);`;

const secrets = Object.fromEntries(
  ["HOST_SECRET", "AUTH_SECRET", "CREDENTIAL_SECRET"].map((name) => [name, randomBytes(32).toString("hex")]),
);
const model = await startModelService();
const hosts = [await prepareHost(), await prepareHost()];
let nginx: Awaited<ReturnType<typeof startNginx>>;
let product: Awaited<ReturnType<typeof startProduct>>;
let user: Awaited<ReturnType<typeof register>>;
let session: Awaited<ReturnType<typeof user.starterSession>>;
/** The host that the session hashes to, and the other. */
let [home, other] = hosts;

const startHost = (host) =>
  host.start({
    PUBLIC_URL: product.url,
    HOST_SECRET: secrets.HOST_SECRET,
    LOG_LEVEL: "info",
    // A browser on each host would double the cost of every turn.
    CHROME_PATH: "/nonexistent",
    MAX_LIVE_SESSIONS: "10",
    // Their results would revise a version at any moment after its reply.
    PROJECT_CHECKS: "off",
  });
const holderOf = ({ id }) => hosts.find((host) => host.logged("Session attached", id).length > 0);
const served = async (path) => (await session.preview(path)).text.trim();
const routes = async () => jsonLines(await nginx.output()).filter(({ sessionId }) => sessionId === session.id);

async function toPreview(path, { headers = {}, body = undefined } = {}) {
  const { host, port } = new URL((await session.status()).preview_url);
  const options = { host: "127.0.0.1", port, path, method: body ? "POST" : "GET", agent: false };
  const [response] = await once(request({ ...options, headers: { host, ...headers } }).end(body), "response");
  return response;
}

async function previewSocket(path) {
  const { host, port } = new URL((await session.status()).preview_url);
  const socket = new WebSocket(`ws://127.0.0.1:${port}${path}`, { headers: { host } });
  const [greeting] = await once(socket, "message");
  socket.terminate();
  return `${greeting}`;
}

/** Asks for the file until nginx has tried the returned host again, and expects the right one each time. */
async function keepsServingPastHome(path, content) {
  const seenBefore = (await routes()).length;
  const answers = new Set();
  const newRoutes = async () => {
    answers.add(await served(path));
    return (await routes()).slice(seenBefore).map(({ hosts, statuses }) => `${hosts}: ${statuses}`);
  };
  await expect.poll(newRoutes, RECOVERY).toContain(`${home.address}, ${other.address}: 403, 200`);
  expect([...answers]).toEqual([content]);
}

beforeAll(async () => {
  nginx = await startNginx(hosts);
  const settings = { SANDBOX_HOST_URL: nginx.url, MODEL_BASE_URL: model.url, DEMO_API_KEY: DEMO_KEY };
  product = await startProduct({ ...settings, ...secrets, LOG_LEVEL: "info" });
  await Promise.all(hosts.map(startHost));
  user = await register(product);
  session = await user.starterSession();
  const project = { "package.json": manifest({ scripts: { dev: "node server.mjs" } }), "server.mjs": APP };
  expect(await session.import(await zipOf({ ...project, ".env": `API_SECRET=${VARIABLE}` }))).toMatchObject({
    status: "running",
  });
  home = holderOf(session);
  other = hosts.find((host) => host !== home);
});

afterAll(async () => {
  await Promise.all(hosts.map((host) => host.dispose()));
  await Promise.all([product?.dispose(), nginx?.dispose()]);
  model.close();
});

test("sessions spread over the hosts", async () => {
  // Each has an even chance, so forty on one host would be a fault.
  for (let count = 0; !other.output.includes("Session attached"); count++) {
    expect(count).toBeLessThan(40);
    const { id } = await user.starterSession();
    await expect.poll(() => holderOf({ id })).toBeDefined();
    await user.call("DELETE", `/sessions/${id}`);
  }
  expect(await user.call("GET", "/health")).toEqual({
    status: "ok",
    host: {
      reachable: true,
      isolated: true,
      version: manifestOfProduct.version,
      browser: false,
      load: expect.any(Number),
      disk_full: false,
    },
  });
});

const homeKilled = step("a host that is killed in mid-turn loses nothing", async () => {
  model.script(addFile("one.txt", "first"), say("Added the aardvark."));
  await session.ask("Write down the aardvark");
  const stalled = held(say("Never heard."));
  model.script(addFile("half.txt", "half done"), stalled, addFile("two.txt", "second"), say("Added the badger."));
  const message = await session.send("Write down the badger");
  await stalled.reached;
  await home.kill();

  expect((await session.replyTo(message)).result).toMatchObject({ kind: "changed", files: ["two.txt"] });
  expect(other.logged("Turn ended", session.id)).toHaveLength(1);
  expect(model.calls.at(-1).text).toContain("Added the aardvark.");
  const asked = (await session.messages()).filter(({ role }) => role === "user");
  expect(asked.map(({ content }) => content)).toEqual(["Write down the aardvark", "Write down the badger"]);
  expect((await session.versions()).slice(-2).map(({ files }) => files)).toEqual([["one.txt"], ["two.txt"]]);
  await session.running();
  expect([await served("/one.txt"), await served("/two.txt")]).toEqual(["first", "second"]);
});

const homeReturned = step("when it returns, the session stays with the other host, even in mid-turn", async () => {
  await homeKilled();
  const stalled = held(say("Added the camel."));
  model.script(addFile("three.txt", "third"), stalled);
  const message = await session.send("Write down the camel");
  await Promise.all([stalled.reached, startHost(home)]);

  await keepsServingPastHome("/two.txt", "second");
  expect(await served("/half.txt")).toBe("missing");
  expect(await session.logs()).toContain("server.mjs");
  stalled.release();
  expect((await session.replyTo(message)).result.files).toEqual(["three.txt"]);
  expect(await served("/three.txt")).toBe("third");
  expect(home.logged("Session attached", session.id)).toHaveLength(1);
});

test("paths, large requests, streams, sockets and an app's own 403 pass both hosts unchanged", async () => {
  await homeReturned();
  const url = "/echo//a%2Fb%20c;d?x=%41&y=//";
  const echo = await toPreview(url, { headers: { x_big: "x".repeat(12_000) }, body: Buffer.alloc(5_000_000) });
  expect(JSON.parse(await text(echo))).toEqual({ url, bytes: 5_000_000, big: 12_000 });
  expect(await session.preview("/private")).toMatchObject({ status: 403, text: "Members only" });

  const endless = await toPreview("/stream");
  expect(`${await once(endless, "data")}`).toContain("first");
  endless.destroy();

  // An app that hangs up must not make nginx give up on its host.
  await expect(previewSocket("/rude")).rejects.toThrow("502");
  expect(await previewSocket("/")).toBe("hi");

  const exported = await fetch(`${product.url}/api/sessions/${session.id}/export?format=patch`, {
    headers: { authorization: `Bearer ${user.token}` },
  });
  expect(await exported.text()).toContain("+third");
});

const homeFrozen = step(
  "a frozen host that wakes with its old lease is fenced off, and shows no stale file",
  async () => {
    await homeReturned();
    await user.call("POST", "/dev-servers/cleanup");
    const stalled = held(say("Never heard."));
    model.script(addFile("four.txt", "stale"), stalled, addFile("four.txt", "fresh"), say("Added the dingo."));
    const message = await session.send("Write down the dingo");
    await stalled.reached;
    expect(home.logged("Session attached", session.id)).toHaveLength(2);
    home.signal("SIGSTOP");
    // Restarting the Worker drops the host's socket. The long suite waits for its pings to be missed instead.
    if (!process.env.CHAOS) await restartWorker();

    expect((await session.replyTo(message)).result.files).toEqual(["four.txt"]);
    const versions = await session.versions();
    const messages = await session.messages();
    home.signal("SIGCONT");
    stalled.release();
    await keepsServingPastHome("/four.txt", "fresh");

    // It found the attach that nginx had given up on, with the very lease that the other host holds.
    await expect.poll(() => workerLog().map(({ msg }) => msg)).toContain("Stale host refused");
    await expect.poll(() => home.logged("Session left", session.id)).not.toEqual([]);
    expect(other.logged("Session attached", session.id)).toHaveLength(2);
    expect([await session.versions(), await session.messages()]).toEqual([versions, messages]);
  },
);

let earlierOutput = "";
const workerOutput = () => earlierOutput + product.output();
const workerLog = () => jsonLines(workerOutput()).filter(({ sessionId }) => sessionId === session.id);

async function restartWorker() {
  await product.stop();
  earlierOutput += product.output();
  await product.start();
  // As an open tab would, which is sooner than the alarm.
  await session.status();
}

test("the logs follow a turn from the Worker to its host, and hold no secret and no user's text", async () => {
  await homeFrozen();
  const [{ turnId, ...onHost }] = other.logged("Turn ended", session.id);
  expect(onHost).toMatchObject({ outcome: "changed", durationMs: expect.any(Number) });
  expect(workerLog().filter((line) => line.turnId === turnId)).toMatchObject([
    { msg: "Turn started" },
    { msg: "Turn ended", outcome: "changed", durationMs: expect.any(Number), runs: 2 },
  ]);
  expect(workerLog().map(({ msg }) => msg)).toEqual(expect.arrayContaining(["Host attached", "Host fenced off"]));

  const everything = [workerOutput(), await nginx.output(), ...hosts.map(({ output }) => output)].join("\n");
  const previewKey = new URL((await session.status()).preview_url).hostname.split(".")[0];
  const credentials = [...Object.values(secrets), DEMO_KEY, PASSWORD, VARIABLE, previewKey, "eyJ"];
  for (const hidden of [...credentials, user.email, "aardvark", "badger"]) expect(everything).not.toContain(hidden);
});
