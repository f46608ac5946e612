import { createSocket } from "node:dgram";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readdir, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { Checker } from "../../sandbox-host/check/browser/checker.ts";
import { findBrowser } from "../../sandbox-host/check/browser/find-browser.ts";
import { probeMachine } from "../../sandbox-host/probe.ts";
import { type Isolation, noIsolation } from "../../sandbox-host/sandbox/sandbox.ts";
import { descendantsOf, survivors } from "../support/processes.ts";
import { html, inspectPages, script, serveApp } from "./checker-app.ts";

let hostFolder: string;
let browserPath: string;
let sandboxed: Isolation;
let app: Awaited<ReturnType<typeof serveApp>>;

beforeAll(async () => {
  hostFolder = await mkdtemp(join(tmpdir(), "reshape-test-"));
  sandboxed = (await probeMachine("auto", hostFolder)).isolation;
  browserPath = await findBrowser();
  app = await serveApp(join(hostFolder, "app"));
  app.routes["/"] = html("Hello");
});

afterAll(async () => {
  app.close();
  await rm(hostFolder, { recursive: true, force: true });
});

function newChecker({ isolation = sandboxed, path = browserPath, idleMs = undefined } = {}) {
  const launched = [];
  const scratch = join(hostFolder, crypto.randomUUID());
  const timeouts = { dataMs: 30_000 };
  const checker = new Checker(isolation, path, scratch, {
    idleMs,
    timeouts,
    onLaunch: (child) => launched.push(child),
  });
  onTestFinished(() => checker.close());
  const inspect = (page = "/", signal = new AbortController().signal) =>
    inspectPages(checker, { target: app.target, paths: [page], signal });
  return { checker, launched, scratch, inspect };
}

/** Serves a path that answers nothing the first time, and resolves when it is asked for. */
function heldPage(path) {
  return new Promise<void>((resolve) => {
    app.routes[path] = () => {
      app.routes[path] = html("At last");
      resolve();
    };
  });
}

const HEALTHY = { full: true, pages: [{ reached: true, problems: [] }] };

describe.each(["in a sandbox", "with isolation off"])("%s", (mode) => {
  const isolation = () => (mode === "in a sandbox" ? sandboxed : noIsolation(hostFolder));

  test("a page reaches its own app and nothing else, and no process outlives the checker", async () => {
    let contacts = 0;
    const tcp = createServer((socket) => socket.destroy()).on("connection", () => contacts++);
    const udp = createSocket("udp4").on("message", () => contacts++);
    await Promise.all([once(tcp.listen(0, "127.0.0.1"), "listening"), once(udp.bind(0, "127.0.0.1"), "listening")]);
    onTestFinished(() => void [tcp.close(), udp.close()]);
    const { port } = tcp.address();
    await writeFile(join(hostFolder, "dummy.js"), "");

    // The open request keeps the check waiting until every attempt has its result.
    const done = Promise.withResolvers();
    app.routes["/wait"] = (_request, response) => done.promise.then(() => response.end());
    app.routes["/done"] = (request, response) => done.resolve(request.url, response.end());
    app.routes["/tries"] = script(
      `fetch("/wait");
      const opens = (thing) => new Promise((resolve, reject) => {
        Object.assign(thing, { onmessage: resolve, onload: resolve, onerror: reject });
      });
      const peer = new RTCPeerConnection({ iceServers: [{ urls: "stun:127.0.0.1:${udp.address().port}" }] });
      const gathered = new Promise((resolve) => (peer.onicecandidate = ({ candidate }) => candidate || resolve()));
      peer.createDataChannel("");
      await peer.setLocalDescription();
      const file = Object.assign(document.createElement("script"), { src: "file://${hostFolder}/dummy.js" });
      const results = await Promise.allSettled([
        opens(new WebSocket("ws://" + location.host)),
        fetch("http://127.0.0.1:${port}", { mode: "no-cors" }),
        fetch("http://localhost:${port}", { mode: "no-cors" }),
        opens(new WebSocket("ws://127.0.0.1:${port}")),
        opens(document.body.appendChild(file)),
      ]);
      await Promise.race([gathered, new Promise((resolve) => setTimeout(resolve, 500))]);
      fetch("/done?" + results.map(({ status }) => status));`,
      "Trying",
    );

    const { checker, launched, scratch, inspect } = newChecker({ isolation: isolation() });
    expect(await inspect("/tries")).toMatchObject(HEALTHY);
    expect(await done.promise).toBe("/done?fulfilled,rejected,rejected,rejected,rejected");
    expect(contacts).toBe(0);

    const processes = descendantsOf(launched[0].pid);
    expect(processes.length).toBeGreaterThan(2);
    await checker.close();
    await expect.poll(() => survivors(processes)).toEqual([]);
    expect(await readdir(scratch)).toEqual([]);
  });

  test("the browser dies with the host", async () => {
    const from = (path) => JSON.stringify(new URL(`../../sandbox-host/${path}`, import.meta.url).href);
    const source = `
      import { Checker } from ${from("check/browser/checker.ts")};
      import { probeMachine } from ${from("probe.ts")};
      const [mode, folder, browser] = process.argv.slice(1);
      const { isolation } = await probeMachine(mode, folder);
      console.log(await new Checker(isolation, browser, folder).isFull());`;
    const values = [isolation().isolated ? "on" : "off", join(hostFolder, "other-host"), browserPath];
    const host = execa(process.execPath, ["--input-type=module", "-e", source, ...values], { reject: false });
    onTestFinished(() => void host.kill("SIGKILL"));
    expect(String(await once(host.stdout, "data"))).toContain("true");
    const processes = descendantsOf(host.pid);
    expect(processes.length).toBeGreaterThan(2);
    host.kill("SIGKILL");
    await expect.poll(() => survivors(processes)).toEqual([]);
  });
});

test("a browser in a home folder sees its own files and no others", async ({ skip }) => {
  skip(!sandboxed.isolated);
  const folder = join(hostFolder, "home/browser");
  await mkdir(folder, { recursive: true });
  await writeFile(join(folder, "icudtl.dat"), "");
  await writeFile(join(folder, "../dummy"), "");
  const program = `#!/bin/sh\ntest -e ${folder}/icudtl.dat && test ! -e ${folder}/../dummy && exec ${browserPath} "$@"`;
  await writeFile(join(folder, "chrome"), program, { mode: 0o755 });
  // The script can only start a browser that every sandbox sees.
  skip(!existsSync("/usr/lib/chromium"));
  expect(await newChecker({ path: join(folder, "chrome") }).checker.isFull()).toBe(true);
});

test("an abort ends the wait and keeps the browser, and a crash costs only a new one", async () => {
  const { launched, inspect } = newChecker();
  const stop = new AbortController();
  void heldPage("/held").then(() => stop.abort(new Error("Stopped")));
  await expect(inspect("/held", stop.signal)).rejects.toThrow("Stopped");
  expect(await inspect()).toMatchObject(HEALTHY);
  expect(launched).toHaveLength(1);

  void heldPage("/held").then(() => launched[0].kill("SIGKILL"));
  expect(await inspect("/held")).toMatchObject(HEALTHY);
  expect(launched).toHaveLength(2);
});

test("a page reaches its app's ports under other local names, and no other port", async () => {
  const names = [];
  app.routes["/api"] = (request, response) => response.end(String(names.push(request.headers.host)));
  const addresses = ["api.localhost:4400", "api.lvh.me:4400", "api.localhost:4401", "lvh.me.example.test:4400"];
  app.routes["/names"] = script(
    `for (const address of ${JSON.stringify(addresses)})
      await fetch("http://" + address + "/api", { mode: "no-cors" }).catch(() => {});`,
    "Calling",
  );
  const { checker } = newChecker();
  await inspectPages(checker, { target: { ...app.target, ports: new Set([4400]) }, paths: ["/names"] });
  expect(names).toEqual(["api.localhost:4400", "api.lvh.me:4400"]);
});

test("an idle browser closes", async () => {
  const { launched, inspect } = newChecker({ idleMs: 50 });
  expect(await inspect()).toMatchObject(HEALTHY);
  await expect.poll(() => launched[0].exitCode ?? launched[0].signalCode).not.toBeNull();
});

test("a browser that does not start leaves a partial check", async () => {
  const path = join(hostFolder, "broken-browser");
  await writeFile(path, "#!/bin/sh\nexit 1", { mode: 0o755 });
  const { checker, inspect } = newChecker({ path });
  expect(await inspect()).toMatchObject({ ...HEALTHY, full: false });
  expect(await checker.isFull()).toBe(false);
});
