// Runs one shell command with the egress proxy as its way out.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { endWithHost, handOver } from "./handover.mjs";
import { redirectLockFiles } from "./lock-files.mjs";
import { lowerPriority } from "./low-priority.mjs";
import { partsRunner } from "./parts.mjs";

const MAX_PART_LINES = 30;

/** @type {{ env: Record<string, string> } & import("./protocol.ts").CommandRequest} */
const request = await handOver(process.argv.slice(2).map(Number));
const { env, cwd, command, values = [], homeFiles = {}, install, isBackground, parts = [] } = request;
endWithHost();
if (isBackground) lowerPriority();

mkdirSync(`${env.HOME}`, { recursive: true });
for (const [name, content] of Object.entries(homeFiles)) writeFileSync(`${env.HOME}/${name}`, content);

if (install) redirectLockFiles(cwd, install);

/** @type {string[]} */
const partsOutput = [];
const runner = partsRunner({
  report(message) {
    // A seed that fails halfway often leaves enough for the command, as it does for the preview.
    if (message.type === "part" && message.status === "failed" && !message.name.startsWith("seed"))
      console.log([...partsOutput.slice(-MAX_PART_LINES), `Set-up failed: ${message.name}`].join("\n"));
  },
  log: (line) => partsOutput.push(line) > 2 * MAX_PART_LINES && partsOutput.splice(0, MAX_PART_LINES),
  openPorts: () => [],
  ownGroups: false,
});
for (const part of parts) await runner.start(part);

const child = spawn("sh", ["-c", command, "sh", ...values], {
  cwd,
  env: { ...process.env, ...env },
  stdio: ["ignore", "inherit", "inherit"],
});
const [exitCode] = await once(child, "exit");
for (const name of Object.keys(homeFiles)) writeFileSync(`${env.HOME}/${name}`, "");
process.exit(exitCode ?? 1);
