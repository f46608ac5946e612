import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { diffLines } from "diff";
import { execa } from "execa";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import tidyLock from "../../sandbox-host/project-tools/packages/tidy-lock.ts";
import { manifest } from "../support/archives.ts";
import { run, say, toolOutputIn, useTool } from "../support/model-service.ts";
import { startNpmRegistry } from "../support/npm-registry.ts";
import { ROOT } from "../support/product.ts";
import { SLOW } from "../support/suites.ts";
import { startInProcessHost } from "./in-process.ts";

const { model, sessionOf, close } = await startInProcessHost();
const registry = await startNpmRegistry();
/** The project's own registry. The operator's is the same one under its other name. */
const HOME_REGISTRY = registry.url.replace("127.0.0.1", "localhost");
await registry.publish("greeting", "1.0.0", 'module.exports = "hello"');
await registry.publish("spare", "1.0.0");
await registry.publish("@words/bye", "1.0.0", 'module.exports = "goodbye"');
await registry.publish("farewell", "1.0.0", 'module.exports = require("@words/bye")', {
  dependencies: { "@words/bye": "^1" },
});
afterAll(() => Promise.all([close(), registry.close()]));

const MANAGERS = {
  npm: { program: "npm/bin/npm-cli.js", lock: "package-lock.json", frozen: ["ci"] },
  pnpm: {
    tool: "pnpm",
    program: "pnpm/bin/pnpm.cjs",
    lock: "pnpm-lock.yaml",
    frozen: ["install", "--frozen-lockfile"],
  },
  "Yarn 1": { tool: "yarn", program: "yarn/bin/yarn.js", lock: "yarn.lock", frozen: ["install", "--frozen-lockfile"] },
  "Yarn 4": {
    tool: "@yarnpkg/cli-dist",
    program: "@yarnpkg/cli-dist/bin/yarn.js",
    lock: "yarn.lock",
    frozen: ["install", "--immutable"],
  },
};

/** As an engineer would, on their own computer. Returns the lock file. */
async function installAtHome({ program, lock }, files, args) {
  const folder = await mkdtemp(join(tmpdir(), "reshape-clone-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) await writeFile(join(folder, name), content);
  const env = {
    PATH: process.env.PATH,
    HOME: join(folder, "home"),
    npm_config_registry: HOME_REGISTRY,
    npm_config_audit: "false",
    npm_config_update_notifier: "false",
    YARN_ENABLE_TELEMETRY: "0",
    YARN_NPM_REGISTRY_SERVER: HOME_REGISTRY,
    YARN_UNSAFE_HTTP_WHITELIST: "localhost",
    YARN_NODE_LINKER: "node-modules",
    YARN_ENABLE_IMMUTABLE_INSTALLS: "false",
    ...(program.startsWith("yarn") && {
      YARN_REGISTRY: HOME_REGISTRY,
      YARN_DISABLE_SELF_UPDATE_CHECK: "true",
      // As root it would use one cache for all runs.
      YARN_CACHE_FOLDER: join(folder, "home/cache"),
    }),
  };
  await execa(process.execPath, [join(ROOT, "node_modules", program), ...args], { cwd: folder, env, extendEnv: false });
  return readFile(join(folder, lock), "utf8");
}

const PROJECT = {
  "package.json": `${manifest({ scripts: { start: "node server.js" }, dependencies: { greeting: "^1.0.0", spare: "1.0.0" } })}\n`,
  "server.js":
    'require("http").createServer((_, response) => response.setHeader("content-type", "text/html").end(require("greeting"))).listen(4567);',
};

describe.each(Object.entries(MANAGERS))("with %s", (_name, manager) => {
  test("the tools and a hand's edit both update the lock file, and a frozen install passes", SLOW, async () => {
    if (manager.tool) await registry.republish(manager.tool);
    const before = await installAtHome(manager, PROJECT, ["install"]);
    const session = await sessionOf({ ...PROJECT, [manager.lock]: before }, { registry: registry.url });
    expect(await session.preview("/")).toBe("hello");
    async function exported() {
      const files = await session.workspace.app
        .filesAt(session.versions.at(-1).checkpoint.commit)
        .read(["package.json", manager.lock]);
      const byPath = Object.fromEntries(files.map(({ path, content }) => [path, content]));
      expect(await installAtHome(manager, byPath, manager.frozen)).toBe(byPath[manager.lock]);
      expect(byPath[manager.lock]).not.toContain("127.0.0.1");
      return byPath[manager.lock];
    }

    model.script(
      useTool("add_package", { names: ["no-such-package"] }),
      useTool("add_package", { names: ["farewell"] }),
      run(`node -p 'require("farewell")'; sed -i s/greeting/farewell/ server.js`),
      say("Done."),
    );
    expect(await session.ask("Say goodbye")).toMatchObject({
      kind: "changed",
      notes: [],
      files: [manager.lock, "package.json", "server.js"].sort(),
    });
    expect(model.calls.slice(1).map(toolOutputIn)).toEqual(
      [/Nothing was changed/, /Added: farewell.*running/s, /goodbye/].map((pattern) => expect.stringMatching(pattern)),
    );
    expect(await session.preview("/")).toBe("goodbye");
    const added = await exported();
    expect(added).toContain("@words/bye");
    expect(diffLines(before, added).filter(({ removed }) => removed)).toEqual([]);

    model.script(
      useTool("remove_package", { names: ["farewell"] }),
      run("sed -i s/farewell/greeting/ server.js"),
      say("Done."),
    );
    await session.ask("Say hello");
    expect(await exported()).toBe(before);

    model.script(run(`sed -i 's/"spare"/"farewell"/' package.json`), say("Done."));
    expect((await session.ask("Swap it")).files).toContain(manager.lock);
    expect(await exported()).toMatch(/^(?!.*spare).*farewell/s);
  });
});

test("another manager's lock file is named as stale, and a project without one gets none", SLOW, async () => {
  const adding = useTool("add_package", { names: ["farewell@^1"], dev: true });
  async function addTo(files) {
    const session = await sessionOf(files, { registry: registry.url });
    model.script(adding, say("Done."));
    const reply = await session.ask("Add it");
    expect(toolOutputIn(model.calls[1])).toContain("Added: farewell");
    expect(reply.kind, JSON.stringify(reply.verdict)).toBe("changed");
    expect(JSON.parse(await session.running("package.json")).devDependencies).toEqual({ farewell: "^1.0.0" });
    return reply;
  }
  expect(await addTo(PROJECT)).toMatchObject({ files: ["package.json"], notes: [] });
  const lock = await installAtHome(MANAGERS.npm, PROJECT, ["install"]);
  expect(await addTo({ ...PROJECT, "package-lock.json": lock, "bun.lock": "{}" })).toMatchObject({
    files: ["package-lock.json", "package.json"],
    staleLocks: ["bun.lock"],
    notes: [expect.stringMatching(/`bun.lock` could not be updated.*An engineer must/)],
  });
});

describe("a lock file that was written on the host", () => {
  const MIRROR = "https://mirror.example/npm/";
  const tidy = (before, after, name = "package-lock.json") =>
    tidyLock({ name, before, after, operatorRegistries: [MIRROR] });
  const npmLock = (packages, more = {}) =>
    `${JSON.stringify({ name: "app", lockfileVersion: 3, ...more, packages }, null, "\t")}\n`;
  const entry = (name, base, more = {}) => ({
    [`node_modules/${name}`]: { version: "1.0.0", resolved: base && `${base}${name}/-/x-1.0.0.tgz`, ...more },
  });

  test.each([
    ["the public registry's", "https://registry.npmjs.org/"],
    ["the company's", "https://npm.company.example/all/"],
    ["none", undefined],
  ])("keeps the project's addresses, which are %s, and gains no field", (_whose, base) => {
    const before = npmLock({ "": {}, ...entry("old", base) });
    const after = npmLock(
      { "": { name: "workspace" }, ...entry("new", MIRROR), ...entry("old", MIRROR, { license: "MIT", peer: true }) },
      { name: "workspace" },
    );
    expect(tidy(before, after)).toEqual({ text: npmLock({ "": {}, ...entry("new", base), ...entry("old", base) }) });
  });

  test("says that a package is now needed in production", () => {
    const base = "https://registry.npmjs.org/";
    expect(tidy(npmLock(entry("old", base, { dev: true })), npmLock(entry("old", MIRROR)))).toEqual({
      text: npmLock(entry("old", base)),
    });
  });

  test("is refused in another format, or with an address that cannot be put right", () => {
    expect(tidy("lockfileVersion: '6.0'", "lockfileVersion: '9.0'", "pnpm-lock.yaml").whyNot).toContain("format");
    expect(tidy("", `resolved "${MIRROR}download?id=7"`, "yarn.lock").whyNot).toContain("registry");
  });
});

test("an alias that Yarn 1 has split off goes back into its entry", () => {
  const entry = (patterns, version = "4.2.3") => `${patterns}:\n  version "${version}"\n`;
  const alias = '"width-cjs@npm:width@^4.2.0"';
  const added = entry("zod@^4.0.0", "4.0.1");
  const before = ["# yarn lockfile v1\n", entry(`${alias}, width@^4.1.0`)].join("\n");
  const tidy = (...entries) =>
    tidyLock({
      name: "yarn.lock",
      before,
      after: ["# yarn lockfile v1\n", ...entries].join("\n"),
      operatorRegistries: [],
    }).text;
  expect(tidy(entry(alias), entry("width@^4.1.0"), added)).toBe(`${before}\n${added}`);
  expect(tidy(entry(alias), entry("width@^4.1.0", "4.3.0"))).toContain('"4.3.0"');
});
