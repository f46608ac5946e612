// @module-tag slow
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { freePort } from "../../scripts/launcher/ports.ts";
import { register } from "../support/api-user.ts";
import { addTest, DEMO_KEY, run, say, startModelService } from "../support/model-service.ts";
import { installedCommand, pack } from "../support/packed.ts";
import { descendantsOf, survivors } from "../support/processes.ts";
import { ROOT, startProduct } from "../support/product.ts";

const model = await startModelService();
const scratch = await mkdtemp(join(tmpdir(), "reshape test-"));
const modules = join(scratch, "node_modules");
const home = join(scratch, "home");
const reshape = installedCommand(join(modules, "reshape", manifest.bin.reshape), home);
let paths: string[];

/** Lays our production packages beside the unpacked one, as npm hoists them. */
async function hoistPackages() {
  const { packages } = JSON.parse(await readFile(join(ROOT, "package-lock.json"), "utf8"));
  const isNeeded = (path) =>
    path.lastIndexOf("node_modules/") === 0 && !packages[path].dev && existsSync(join(ROOT, path));
  for (const [parent, group] of Map.groupBy(Object.keys(packages).filter(isNeeded), dirname)) {
    const args = [...group, join(scratch, parent)];
    await mkdir(join(scratch, parent), { recursive: true });
    // A hard link cannot cross file systems.
    await execa("cp", ["-al", ...args], { cwd: ROOT }).catch(() => execa("cp", ["-a", ...args], { cwd: ROOT }));
  }
}

beforeAll(async () => {
  const [packed] = await Promise.all([pack(scratch), hoistPackages()]);
  paths = packed.paths;
  for (const folder of [home, join(modules, "reshape")]) await mkdir(folder);
  await execa("tar", ["-xzf", packed.tarball, "--strip-components=1", "-C", join(modules, "reshape")]);
});

afterAll(async () => {
  model.close();
  await rm(scratch, { recursive: true, force: true });
});

test("the package holds every file of the product, and no tests or pictures of the manual", async () => {
  const { stdout } = await execa("git", ["ls-files", "sandbox-host", "web", "worker"], { cwd: ROOT });
  expect(stdout.split("\n").filter((path) => !paths.includes(path))).toEqual([]);
  expect(paths.filter((path) => /^(test\/|dist\/|\.|docs\/.*(?<!\.md)$)/.test(path))).toEqual([]);
});

test("the templates' packages are all installed with it, so that starting one installs nothing", async () => {
  const manifests = paths.filter((path) => /\/templates\/[^/]+\/package.json$/.test(path));
  expect(manifests).not.toEqual([]);
  for (const path of manifests) {
    const { dependencies, devDependencies } = JSON.parse(await readFile(join(ROOT, path), "utf8"));
    expect(manifest.dependencies).toMatchObject({ ...dependencies, ...devDependencies });
  }
});

test("--help and --version", async () => {
  expect((await reshape.run(["--help"])).stdout).toMatch(/reshape host.*reshape doctor.*--port.*--data-dir/s);
  expect((await reshape.run(["--version"])).stdout).toBe(manifest.version);
});

test.each([
  ["--prot 80", 'There is no option --prot: see "reshape --help".'],
  ["--dev", 'There is no option --dev: see "reshape --help".'],
  ["host --remote", 'There is no option --remote for host: see "reshape --help".'],
  ["--port eighty", "--port must be a number from 1 to 65535."],
  ["--data-dir --port", '--data-dir needs a value: see "reshape --help".'],
  ["docter", 'There is no command "docter": see "reshape --help".'],
  ["host 8001", '"8001" is one argument too many: see "reshape --help".'],
])("reshape %s gets one sentence", async (args, sentence) => {
  expect(await reshape.run(args.split(" "))).toMatchObject({ exitCode: 1, all: sentence });
});

test("doctor passes on a good machine", async () => {
  const { all, exitCode } = await reshape.run(["doctor"], { MODEL_BASE_URL: model.url, DEMO_API_KEY: DEMO_KEY });
  expect(all).toMatch(
    /^ok +Isolation .*\nok +Chromium .*in the sandbox.\nok +Codex .*\nok +PostgreSQL .*\nok +Redis .*\n(ok|note) +Runtimes .*\nok +Model .*$/,
  );
  expect(exitCode).toBe(0);
});

test("doctor names a browser that does not start and a refused key, without the key", async () => {
  const CHROME_PATH = join(home, "browser");
  await writeFile(CHROME_PATH, '#!/bin/sh\ntest "$1" = --version\n', { mode: 0o755 });
  const settings = { SANDBOX: "off", CHROME_PATH, MODEL_BASE_URL: model.url, DEMO_API_KEY: "sk-dummy-wrong" };
  const { stdout, exitCode } = await reshape.run(["doctor"], settings);
  expect(stdout).toMatch(
    /^note +Isolation .*\nbroken Chromium .*CHROME_PATH.*\n(ok .*\n){3}.* Runtimes .*\nbroken Model .*refuses/,
  );
  expect(stdout).not.toContain(settings.DEMO_API_KEY);
  expect(exitCode).toBe(1);
});

test("reshape host makes changes for a Worker, takes flags over .env, and leaves no process", async () => {
  const port = await freePort();
  const HOST_SECRET = "host-secret-for-the-packed-host-test";
  const product = await startProduct({
    HOST_SECRET,
    SANDBOX_HOST_URL: `http://127.0.0.1:${port}`,
    MODEL_BASE_URL: model.url,
    DEMO_API_KEY: DEMO_KEY,
  });
  onTestFinished(product.dispose);
  await writeFile(join(home, ".env"), `PUBLIC_URL=${product.url}\nHOST_SECRET=${HOST_SECRET}\nDATA_DIR=unused\n`);
  const fromFile = { PUBLIC_URL: undefined, HOST_SECRET: undefined, DATA_DIR: undefined };
  const host = await reshape.serve(["host", "--port", `${port}`, "--data-dir", "my data"], fromFile);
  onTestFinished(host.stop);

  const session = await (await (await register(product)).starterSession()).running();
  model.script(
    run("echo 'export const App = () => <h1>Packed</h1>; export default App;' > src/App.tsx"),
    addTest("It says so", [{ expect: "Packed" }]),
    say("Done."),
  );
  const { result } = await session.ask("Say packed");
  expect(result.verdict).toMatchObject({ status: "passed", pages: [{ path: "/", checked: true }] });
  expect((await session.preview("/src/App.tsx")).text).toContain("Packed");
  expect(existsSync(join(home, "my data/host/sessions", session.id))).toBe(true);

  const processes = descendantsOf(host.pid);
  await host.stop();
  await expect.poll(() => survivors(processes)).toEqual([]);
});

test("a thread that asks for no flags, like the Astro parser's, loads the package's TypeScript too", async () => {
  const inPackage = (path) => JSON.stringify(join(modules, "reshape", path));
  const thread = `new worker_threads.Worker(${inPackage("sandbox-host/settings.ts")}, { execArgv: [] })`;
  const script = `import { runWithTools } from ${inPackage("scripts/boot/run.mjs")};
    runWithTools("node", ["--eval", ${JSON.stringify(thread)}], {});`;
  const node = installedCommand(process.execPath, home);
  expect(await node.run(["--input-type=module", "--eval", script])).toMatchObject({ exitCode: 0, all: "" });
});
