import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { livenessProbe } from "../../sandbox-host/app/liveness.ts";
import { findBrowser } from "../../sandbox-host/check/browser/find-browser.ts";
import { probeMachine } from "../../sandbox-host/probe.ts";
import { Disk } from "../../sandbox-host/sandbox/disk.ts";
import { codexFolder } from "../../sandbox-host/sandbox/tools.ts";
import { held, say } from "../support/model-service.ts";
import { SLOW } from "../support/suites.ts";
import { startInProcessHost } from "./in-process.ts";

const host = await startInProcessHost();
const folder = await mkdtemp(join(tmpdir(), "reshape-test-"));
afterAll(() => Promise.all([host.close(), rm(folder, { recursive: true, force: true })]));

async function program(name, script) {
  await mkdir(join(folder, name));
  await writeFile(join(folder, name, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return join(folder, name, name);
}

test("a full disk refuses a turn, and ends one that is under way", SLOW, async () => {
  const session = await host.sessionOf({ "index.html": "<p>Open</p>", "a.css": "" });
  const isFull = vi.spyOn(Disk.prototype, "isFull").mockReturnValue(true);
  onTestFinished(() => isFull.mockRestore());
  expect(await session.ask('Change "Open" to "Shut"')).toMatchObject({ kind: "failed", reason: "disk_full" });

  isFull.mockReturnValue(false);
  const thinking = held(say("Done."));
  host.model.script(thinking);
  const outcome = session.ask("Make it blue");
  await thinking.reached;
  isFull.mockReturnValue(true);
  expect(await outcome).toMatchObject({ kind: "failed", reason: "disk_full" });
  thinking.release();
  isFull.mockReturnValue(false);
  expect(await session.ask('Change "Open" to "Shut"')).toMatchObject({ kind: "changed" });
});

test("a server whose page never answers has a pulse, and one that is stuck has none", async () => {
  const socketPath = join(folder, "server");
  const script = `require("http").createServer(() => {}).listen(process.argv[1], () => console.log("up"))`;
  const server = spawn(process.execPath, ["-e", script, socketPath]);
  onTestFinished(() => server.kill("SIGKILL"));
  await once(server.stdout, "data");
  expect(await livenessProbe(socketPath).check()).toBe(true);
  server.kill("SIGSTOP");
  const pulse = livenessProbe(socketPath, 50);
  expect(await pulse.check()).toBe(false);
  await pulse.stopped;
});

test.runIf(process.platform === "linux")(
  "a browser that starts only outside the sandbox is passed over",
  SLOW,
  async () => {
    const real = await program("chromium", "echo Chromium 140.0.1.2");
    const wrapper = await program("chromium-headless-shell", `exec ${real}`);
    vi.stubEnv("CHROME_PATH", "");
    vi.stubEnv("PATH", [wrapper, real].map((path) => join(path, "..")).join(":"));
    onTestFinished(() => vi.unstubAllEnvs());
    const { isolation } = host.machine;
    expect([await findBrowser(), await findBrowser({ isolation, emptyFolder: join(real, "..") })]).toEqual([
      wrapper,
      real,
    ]);
  },
);

test.runIf(process.platform === "linux")("where sandboxes cannot nest, ours is kept", SLOW, async () => {
  const real = ["/usr/bin/bwrap", join(codexFolder().host, "codex-resources/bwrap")].find(existsSync);
  const strict = await program("bwrap", `exec ${real} --disable-userns "$@"`);
  expect(await probeMachine("on", folder, [strict])).toMatchObject({
    isolation: { isolated: true },
    codexConfinesCommands: false,
  });
});
