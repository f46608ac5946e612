import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { ROOT } from "./installation.mjs";
import { refuse } from "./refusal.mjs";

const tools = join(ROOT, "node_modules/.bin");
const stampFile = join(ROOT, "node_modules/.installed");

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

/** Installs a checkout's packages unless they match its lock file, and returns the folder of their programs. */
export function install() {
  const lock = readFileSync(join(ROOT, "package-lock.json"));
  const stamp = createHash("sha256").update(lock).update(`${process.platform} ${process.arch}`).digest("hex");
  if (existsSync(stampFile) && readFileSync(stampFile, "utf8") === stamp) return tools;

  console.error("Installing packages. This takes about a minute, once.");
  // npm's own retries would keep silent for minutes about a registry that is not there.
  const retryFlags = ["--fetch-retries=1", "--fetch-retry-mintimeout=1000", "--fetch-timeout=120000"];
  const flags = ["--include=dev", "--include=optional", "--loglevel=error", ...retryFlags];
  // The npm among our own packages is for workspaces, and this install is about to delete it.
  const PATH = process.env.PATH?.split(delimiter)
    .filter((folder) => folder !== tools)
    .join(delimiter);
  const npm = spawnSync("npm", ["ci", ...flags], { cwd: ROOT, encoding: "utf8", env: { ...process.env, PATH } });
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
  return tools;
}
