import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { expect, onTestFinished, test, vi } from "vitest";
import { findBrowser } from "../../sandbox-host/check/browser/find-browser.ts";
import { pipeTransport } from "../../sandbox-host/check/browser/pipe-transport.ts";

const FLAGS = ["--headless", "--remote-debugging-pipe", "--no-sandbox", "--disable-gpu", "--no-startup-window"];
const OFFLINE = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"];

test("this version of Playwright takes a screenshot with the message that the transport makes quick", async () => {
  const profile = await mkdtemp(join(tmpdir(), "reshape-test-"));
  const command = [await findBrowser(), ...FLAGS, ...OFFLINE, `--user-data-dir=${profile}`];
  const child = spawn("sh", ["-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", ...command]);
  const ended = once(child, "close");
  onTestFinished(async () => {
    child.kill();
    await ended;
    await rm(profile, { recursive: true, force: true, maxRetries: 5 });
  });
  const write = vi.spyOn(child.stdin, "write");
  const page = await (await chromium.connectOverCDP(pipeTransport(child))).newPage();

  expect((await page.screenshot()).toString("latin1", 1, 4)).toBe("PNG");
  expect(write).toHaveBeenCalledWith(expect.stringContaining('"optimizeForSpeed":true'));
});
