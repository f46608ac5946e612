import { randomBytes } from "node:crypto";
import { tmpdir } from "node:os";
import { expect, onTestFinished, test } from "vitest";
import { noIsolation } from "../../sandbox-host/sandbox/sandbox.ts";
import { Shell } from "../../sandbox-host/sandbox/shell.ts";

function openShell() {
  const shell = new Shell(noIsolation(tmpdir()), { cwd: { host: tmpdir(), inside: "/" } });
  onTestFinished(() => shell.close());
  return shell;
}

test("values stay text, and bytes come back as they went in", async () => {
  const shell = openShell();
  const values = ["'; exit 3; '", "$(exit 4) `x` \\ %s", "two\nlines é", ""];
  expect(String(await shell.run(`printf '%s\\0' "$@"`, { values })).split("\0")).toEqual([...values, ""]);
  const everyByte = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
  for (const input of [everyByte, Buffer.from("-\x007%s"), randomBytes(3_000_000)])
    expect((await shell.run("cat", { input })).equals(input)).toBe(true);
});

test("a failure says why, and neither it nor its unread input reaches the next script", async () => {
  const shell = openShell();
  const failing = shell.run("echo half; echo the cause >&2; exit 7", { input: "x".repeat(1_000_000) });
  const next = shell.run("cat", { input: "mine" });
  await expect(failing).rejects.toThrow("7 the cause");
  expect(String(await next)).toBe("mine");
});

test("a shell that is killed fails its script and starts again, but one that is closed does not", async () => {
  const shell = openShell();
  await expect(shell.run("kill -9 0")).rejects.toThrow("ended");
  expect(String(await shell.run("printf again"))).toBe("again");
  await shell.close();
  await expect(shell.run("true")).rejects.toThrow("closed");
});
