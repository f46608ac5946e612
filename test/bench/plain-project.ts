import { spawn } from "node:child_process";
import { once } from "node:events";
import { cp, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { codexConfig, TICKET_VARIABLE } from "../../sandbox-host/codex/config.ts";
import { templateFolder } from "../../sandbox-host/demo/template-modules.ts";
import { freePort } from "../../scripts/launcher/ports.ts";
import { DEMO_KEY } from "../support/model-service.ts";

export const HEADER = "src/components/Header.tsx";

// Commands run as from a terminal, without what this repository's own `npm run` has set, such as a compile cache.
const env = { NODE_COMPILE_CACHE: undefined, NO_COLOR: "1", npm_config_local_prefix: undefined };

export async function scratchFolder(cleanUp, parent = tmpdir()) {
  const folder = await mkdtemp(join(parent, "reshape-bench-"));
  cleanUp.defer(() => rm(folder, { recursive: true, force: true }));
  return folder;
}

/** Installs the demo as an engineer would get it. */
export async function installDemo(cleanUp) {
  const folder = await scratchFolder(cleanUp);
  await cp(templateFolder("airbnb-clone").host, folder, { recursive: true });
  await execa("npm", ["install", "--prefer-offline", "--no-audit", "--no-fund"], { cwd: folder, env });
  return folder;
}

export async function runDev(cleanUp, folder) {
  const port = await freePort();
  const options = { cwd: folder, env: { ...process.env, ...env }, detached: true };
  const npm = spawn("npm", ["run", "dev", "--", "--port", `${port}`], options);
  const ended = once(npm, "close");
  cleanUp.defer(() => process.kill(-npm.pid, "SIGKILL") && ended);
  await new Promise((resolve, reject) => {
    npm.stdout.on("data", (text) => /ready in/.test(text) && resolve());
    ended.then(() => reject(new Error("npm run dev ended")));
  });
  return { url: `http://localhost:${port}/`, pid: npm.pid };
}

/** Returns a function that runs `codex exec` in the folder, with the product's own settings for Codex. */
export async function plainCodex(cleanUp, folder, model) {
  // Codex leaves out its helpers when its home is in the system's temporary folder.
  const home = await scratchFolder(cleanUp, "node_modules/.cache").then((path) => join(process.cwd(), path));
  const config = codexConfig({ relayPort: model.port, workspace: folder, home, confineCommands: true });
  await writeFile(join(home, "config.toml"), config);
  const options = { cwd: folder, stdin: "ignore", env: { ...env, CODEX_HOME: home, [TICKET_VARIABLE]: DEMO_KEY } };
  // There is no product beside it to serve the tools.
  const flags = ["--skip-git-repo-check", "-c", "mcp_servers.app.enabled=false"];
  return (request) => execa("codex", ["exec", ...flags, request], options);
}
