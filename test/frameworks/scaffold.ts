import { createHash } from "node:crypto";
import { mkdir, mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { execa } from "execa";
import { ROOT } from "../support/product.ts";

const CACHE = join(ROOT, "node_modules/.cache/reshape-scaffolds");

const env = {
  // `npm run` passes on this repository's own npm settings, which are not a scaffolded project's.
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_(?!config_(registry|cafile))/.test(name)),
  ),
  CI: "1",
  DO_NOT_TRACK: "1",
  NEXT_TELEMETRY_DISABLED: "1",
  NG_CLI_ANALYTICS: "false",
  YARN_ENABLE_TELEMETRY: "0",
  YARN_ENABLE_IMMUTABLE_INSTALLS: "false",
  npm_config_audit: "false",
  npm_config_update_notifier: "false",
};

async function readTree(folder) {
  const entries = await readdir(folder, { recursive: true, withFileTypes: true });
  const paths = entries.filter((entry) => entry.isFile()).map(({ parentPath, name }) => join(parentPath, name));
  return Object.fromEntries(
    await Promise.all(paths.map(async (path) => [relative(folder, path), await readFile(path)])),
  );
}

/** Runs a script in an empty folder with these files, and returns the files that it leaves in `app/`. */
async function generate(script, files = {}) {
  const key = createHash("sha256").update(JSON.stringify([script, files]));
  const cached = join(CACHE, `${key.digest("hex")}.json`);
  let text = await readFile(cached, "utf8").catch(() => undefined);
  if (!text) {
    const cwd = await mkdtemp(join(tmpdir(), "reshape-scaffold-"));
    try {
      for (const [path, content] of Object.entries(files)) {
        await mkdir(dirname(join(cwd, path)), { recursive: true });
        await writeFile(join(cwd, path), content);
      }
      await execa("sh", ["-ec", script], { cwd, env, extendEnv: false, stdin: "ignore" });
      text = JSON.stringify(await readTree(join(cwd, "app")));
    } finally {
      await rm(cwd, { recursive: true, force: true });
    }
    await mkdir(CACHE, { recursive: true });
    await writeFile(cached, text);
  }
  return Object.fromEntries(Object.entries(JSON.parse(text)).map(([path, { data }]) => [path, Buffer.from(data)]));
}

/** What a scaffolder writes into a folder called `app`. */
export const scaffold = (command) => generate(`npx --yes ${command}`);

/** The files of a package in the registry. */
export const unpack = (name) => generate(`tar xzf "$(npm pack ${name})" && mv package app`);

const REGISTRY = '"$(npm config get registry)"';
const LOCKERS = {
  npm: ["package-lock.json", "npm install --package-lock-only --ignore-scripts"],
  pnpm: ["pnpm-lock.yaml", "npx --yes pnpm@12.30.1 install --lockfile-only --ignore-scripts"],
  yarn1: ["yarn.lock", `npx --yes yarn@1.22.22 install --ignore-scripts --ignore-engines --registry ${REGISTRY}`],
  yarn4: [
    "yarn.lock",
    `YARN_NPM_REGISTRY_SERVER=${REGISTRY} npx --yes -p @yarnpkg/cli-dist@4.18.1 yarn install --mode=update-lockfile`,
  ],
};

/** The lock file that this package manager really writes for the project. */
export function lockFile(manager, files) {
  const [name, command] = LOCKERS[manager];
  return generate(`mkdir app work; mv package.json work; cd work; ${command}; mv ${name} ../app`, {
    "package.json": String(files["package.json"]),
  });
}
