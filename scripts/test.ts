import { existsSync, globSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { parseCLI } from "vitest/node";
import { provideNginx } from "../deploy/find-nginx.ts";
import { findProgram, howToInstall, SERVICES, SYSTEM_SERVICES } from "../sandbox-host/app/services/index.ts";
import { findBrowser } from "../sandbox-host/check/browser/find-browser.ts";
import { refuse } from "./boot/refusal.mjs";
import { build } from "./launcher/build.ts";
import { migrate } from "./launcher/migrate.ts";
import { loadSettings } from "./launcher/settings.ts";

const run = execa({ stdio: "inherit", reject: false, env: { DEBIAN_FRONTEND: "noninteractive" } });

async function installFromDebian(...packages: string[]) {
  if (process.getuid?.() !== 0 || !existsSync("/etc/debian_version")) return;
  await run`apt-get update -qq`;
  await run`apt-get install -y -qq --no-install-recommends ${packages}`;
}

async function installServices() {
  const missing = () => SYSTEM_SERVICES.filter((service) => !findProgram(service));
  if (process.platform !== "linux" || missing().length === 0) return;
  console.log("Installing PostgreSQL and Redis for the tests of whole apps.");
  await installFromDebian(...missing().flatMap((service) => SERVICES[service].system?.debian ?? []));
  for (const service of missing()) console.error(howToInstall(service));
}

async function installBrowser() {
  console.log("Installing Chromium for the browser tests.");
  await installFromDebian("chromium-headless-shell", "fonts-liberation");
  // Also for Ubuntu, whose package is only a pointer to a snap.
  if (!(await findBrowser())) await run`playwright-core install chromium --no-shell`;
  if (!(await findBrowser()))
    refuse("No browser could be installed: install Chrome or Chromium, or set CHROME_PATH to one.");
}

/** Slow tests run only when they are asked for: by `--all`, a path, a name or a project. */
function vitestArguments(given: string[]): string[] {
  const args = given.filter((arg) => arg !== "--all");
  const { filter, options } = parseCLI(["vitest", "run", ...args]);
  if (given.includes("--all") || filter.length || options.testNamePattern || options.project) return args;
  // vitest loads a file to learn its tags, so those with nothing to run are left out by name.
  const files = globSync("test/**/*.test.ts").filter((path) => readFileSync(path, "utf8").includes("@module-tag slow"));
  return ["--tagsFilter=!slow", ...files.map((path) => `--exclude=${path}`), ...args];
}

if (!(await findBrowser())) await installBrowser();
await installServices();
await provideNginx();
await build(loadSettings().dataDir);

// Each product in a test starts from a copy of this, which saves a third of its start-up.
const EMPTY_DATA_DIR = mkdtempSync(join(tmpdir(), "reshape-empty-"));
process.on("exit", () => rmSync(EMPTY_DATA_DIR, { recursive: true, force: true }));
await migrate(EMPTY_DATA_DIR);

const args = ["run", ...vitestArguments(process.argv.slice(2))];
const { exitCode } = await execa("vitest", args, { env: { EMPTY_DATA_DIR }, stdio: "inherit", reject: false });
process.exit(exitCode ?? 1);
