import { existsSync } from "node:fs";
import { chmod, chown, mkdir, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { execa } from "execa";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { freePort } from "../../scripts/launcher/ports.ts";
import { apiClient, register } from "../support/api-user.ts";
import { launchBrowser, newVisitor, tryDemo } from "../support/browser.ts";
import { DEMO_KEY, run, say, startModelService } from "../support/model-service.ts";
import { installedCommand, pack, plainEnvironment } from "../support/packed.ts";
import { descendantsOf, survivors } from "../support/processes.ts";
import { ROOT } from "../support/product.ts";

const NOBODY = 65_534;
const INSTALL_TIMEOUT_MS = 15 * 60_000;

const [model, browser] = await Promise.all([startModelService(), launchBrowser()]);
const scratch = await mkdtemp(join(tmpdir(), "reshape test-"));
const clone = join(scratch, "clone");

// What is committed is what a user gets.
beforeAll(() => Promise.all([chmod(scratch, 0o755), execa("git", ["clone", ROOT, clone])]));

afterAll(async () => {
  model.close();
  await browser.close();
  await rm(scratch, { recursive: true, force: true });
});

const npmInstall = (prefix, ...args) =>
  execa("npm", ["install", "--prefer-offline", "--prefix", prefix, ...args], {
    cwd: scratch,
    env: { ...plainEnvironment(), DO_NOT_TRACK: "1" },
    extendEnv: false,
  });

/** Root hands over to a user who cannot write to the installation. */
async function asAnotherUser(program) {
  const home = await mkdtemp(join(scratch, "home-"));
  if (process.getuid() !== 0) return { home, ...installedCommand(program, home) };
  await chown(home, NOBODY, NOBODY);
  return { home, ...installedCommand(program, home, { uid: NOBODY, gid: NOBODY }) };
}

async function expectMainJob(program) {
  const reshape = await asAnotherUser(program);
  const port = await freePort();
  const product = { url: `http://localhost:${port}` };
  const settings = { HOME: reshape.home, MODEL_BASE_URL: model.url, DEMO_API_KEY: DEMO_KEY, CHECK_PICTURES: "" };
  const running = await reshape.serve(["--port", `${port}`], settings);
  onTestFinished(running.stop);

  const page = await newVisitor(browser, product);
  await tryDemo(page);
  // The build has found the classes that the web app uses.
  expect(
    await page
      .locator(".flex")
      .first()
      .evaluate((element) => getComputedStyle(element).display),
  ).toMatch(/flex/);
  await page.context().close();

  const user = await register(product);
  const session = await (await user.demoSession()).running();
  expect(existsSync(join(reshape.home, ".data/host/sessions", session.id, "workspace/node_modules/react"))).toBe(false);
  const direct = await session.ask('Change "Become a host" to "List your home"');
  expect(direct.result.verdict.status).toBe("passed");
  model.script(run("grep -rl 'List your home' src | xargs sed -i 's/List your home/Share a room/'"), say("Done."));
  const { result } = await session.ask("Make hosting sound easier");
  expect(result.verdict.status).toBe("passed");
  expect(result.pictures).not.toHaveLength(0);

  const doctor = await reshape.run(["doctor"], settings);
  expect(doctor.exitCode, doctor.all).toBe(0);
  const reset = await reshape.run(["reset-password", user.email], settings);
  expect(reset.exitCode, reset.all).toBe(0);
  await apiClient(product, "").call("POST", "/auth/login", {
    email: user.email,
    password: reset.stdout.split(" ").at(-1),
  });

  const processes = descendantsOf(running.pid);
  await running.stop();
  await expect.poll(() => survivors(processes)).toEqual([]);
  const again = await reshape.serve(["--port", `${port}`], settings);
  await again.stop();
  expect(again.output).not.toMatch(/Building|Preparing/);
}

test("a tarball installs globally", { timeout: INSTALL_TIMEOUT_MS }, async () => {
  const prefix = join(scratch, "global");
  await npmInstall(prefix, "--global", (await pack(scratch, clone)).tarball);
  await expectMainJob(join(prefix, "bin/reshape"));
});

test("a git address installs locally, without scripts", { timeout: INSTALL_TIMEOUT_MS }, async () => {
  const prefix = join(scratch, "local");
  await mkdir(prefix);
  await npmInstall(prefix, "--ignore-scripts", `git+${pathToFileURL(clone)}`);
  await expectMainJob(join(prefix, "node_modules/.bin/reshape"));
});
