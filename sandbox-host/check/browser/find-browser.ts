import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { execa } from "execa";
import { type Isolation, runCommand } from "../../sandbox/sandbox.ts";
import { versionJob } from "./browser-job.ts";

/** The first is Chromium without its windows, which takes much less time and memory. */
const NAMES = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome-stable", "google-chrome"];
const MAC_APPS = ["Google Chrome", "Chromium"].map((app) => `/Applications/${app}.app/Contents/MacOS/${app}`);

const TIMEOUT_MS = 10_000;

type ToolSandbox = { isolation: Isolation; emptyFolder: string };

/** A Snap starts outside a sandbox only. Inside, its link leads to the `snap` program, which tells its own version. */
async function runs(path: string, trial: ToolSandbox | undefined): Promise<boolean> {
  if (!existsSync(path)) return false;
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const asked = trial
    ? runCommand(trial.isolation, versionJob(trial.isolation, path, trial.emptyFolder), { signal })
    : execa(path, ["--version"], { cancelSignal: signal, encoding: "buffer" });
  return asked.then(
    ({ stdout }) => / \d{2,}\.\d+\.\d+\.\d/.test(Buffer.from(stdout ?? []).toString()),
    () => false,
  );
}

/** The path of a Chrome or Chromium that starts, in `trial`'s sandbox if given: CHROME_PATH, the system's, or Playwright's. */
export async function findBrowser(trial?: ToolSandbox): Promise<string | undefined> {
  const { CHROME_PATH, PATH = "" } = process.env;
  const onPath = NAMES.flatMap((name) => PATH.split(delimiter).map((folder) => join(folder, name)));
  for (const path of CHROME_PATH ? [CHROME_PATH] : [...onPath, ...MAC_APPS]) {
    if (await runs(path, trial)) return path;
  }
  const playwrights = (await import("playwright-core")).chromium.executablePath();
  return (await runs(playwrights, trial)) ? playwrights : undefined;
}
