// Installs the project's packages if need be, then runs a command on the Node that came with them.
// This is the one file that must run on Node 20 with nothing installed.
import { spawn, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const root = dirname(dirname(fileURLToPath(import.meta.url)));
const tools = join(root, "node_modules/.bin");
const stampFile = join(root, "node_modules/.installed");

const OFFLINE_TOOLS = {
  DO_NOT_TRACK: "1",
  WRANGLER_SEND_METRICS: "false",
  WRANGLER_SEND_ERROR_REPORTS: "false",
  WRANGLER_HIDE_BANNER: "true",
  WRANGLER_NO_SKILLS_UPDATE_PROMPTS: "true",
  WRANGLER_WRITE_LOGS: "false",
  CLOUDFLARE_CF_FETCH_ENABLED: "false",
  CLOUDFLARE_LOAD_DEV_VARS_FROM_DOT_ENV: "false",
  X_LOCAL_EXPLORER: "false",
  X_LOCAL_OBSERVABILITY: "false",
};

/** @param {string} sentence @returns {never} */
function refuse(sentence) {
  console.error(sentence);
  process.exit(1);
}

function checkMachine() {
  if (!["linux", "darwin"].includes(process.platform))
    refuse("reshape needs Linux or macOS: on Windows, run it in WSL 2.");
  if (Number.parseInt(process.versions.node, 10) < 20)
    refuse("reshape needs Node 20 or later: install it from nodejs.org.");
  const git = /(\d+)\.(\d+)/.exec(spawnSync("git", ["--version"], { encoding: "utf8" }).stdout ?? "");
  if (!git) refuse("git was not found: install git, then run this again.");
  if (Number(git[1]) * 100 + Number(git[2]) < 232)
    refuse("reshape needs git 2.32 or later: update git, then run this again.");
}

/** @param {string} output */
function explainFailedInstall(output) {
  const code = /^npm (?:error|ERR!) code (\S+)/m.exec(output)?.[1] ?? "no error code";
  if (
    /^(ENOTFOUND|EAI_AGAIN|ECONN|ETIMEDOUT|E(HOST|NET)UNREACH|ERR_SOCKET|FETCH_ERROR|ENOTCACHED|E5\d\d)|TIMEOUT/.test(
      code,
    )
  ) {
    return `The npm registry could not be reached (${code}): check your network and "npm config get registry", then run this again.`;
  }
  if (/CERT|SIGNATURE/.test(code)) {
    return `The npm registry's certificate is not trusted (${code}): set NODE_EXTRA_CA_CERTS to your company's CA file, then run this again.`;
  }
  if (code === "ENOSPC") return "The disk is full: free about 2 GB, then run this again.";
  return `Installing the packages failed (${code}): run "npm ci" to see why.`;
}

function install() {
  const lock = readFileSync(join(root, "package-lock.json"));
  const stamp = createHash("sha256").update(lock).update(`${process.platform} ${process.arch}`).digest("hex");
  if (existsSync(stampFile) && readFileSync(stampFile, "utf8") === stamp) return;

  console.log("Installing packages. This takes about a minute, once.");
  // npm's own retries would keep silent for minutes about a registry that is not there.
  const patience = ["--fetch-retries=1", "--fetch-retry-mintimeout=1000", "--fetch-timeout=120000"];
  const flags = ["--include=dev", "--include=optional", "--loglevel=error", ...patience];
  // The npm among our own packages is for workspaces, and this install is about to delete it.
  const PATH = process.env.PATH?.split(delimiter)
    .filter((folder) => folder !== tools)
    .join(delimiter);
  const npm = spawnSync("npm", ["ci", ...flags], { cwd: root, encoding: "utf8", env: { ...process.env, PATH } });
  if (npm.error) refuse("npm was not found: install Node 20 or later with npm, then run this again.");
  if (npm.signal) process.exit(1);
  if (npm.status !== 0) refuse(explainFailedInstall(npm.stderr));

  // npm skips an optional package that fails to download, and each program comes as one.
  const env = { PATH: `${tools}${delimiter}${process.env.PATH}` };
  for (const program of ["node", "workerd", "codex"]) {
    if (spawnSync(join(tools, program), ["--version"], { env }).status === 0) continue;
    refuse(
      `${program} did not install or does not run here: check your network and that this is a 64-bit glibc Linux or macOS, then run this again.`,
    );
  }
  writeFileSync(stampFile, stamp);
}

checkMachine();
install();

const [program = "", ...args] = process.argv.slice(2);
// Compiled code and stripped types are kept between starts.
const NODE_COMPILE_CACHE = join(root, "node_modules/.cache/node");
const env = { NODE_COMPILE_CACHE, ...process.env, ...OFFLINE_TOOLS, PATH: `${tools}${delimiter}${process.env.PATH}` };
const child = spawn(join(tools, program), args, { cwd: root, env, stdio: "inherit" });
child.on("exit", (code) => process.exit(code ?? 1));
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"]))
  process.on(signal, () => child.kill(signal));

// A signal to npm alone ends the shell between us without passing it on.
const parent = process.ppid;
setInterval(() => process.ppid !== parent && child.kill("SIGTERM"), 500);
