import { globSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { execa } from "execa";
import { django } from "../frameworks/stacks/python.ts";
import { register } from "../support/api-user.ts";
import { workspaceOf } from "../support/browser.ts";
import { startGitServer } from "../support/git-server.ts";
import { button } from "../support/screens.ts";
import { alternate, compare, quiet } from "./measuring.ts";
import { installDemo } from "./plain-project.ts";
import { benchProduct, watchedVisitor } from "./watched-page.ts";

const SESSIONS = 10;
/** Nobody closes an app the moment it has painted. */
const LOOKED_AT_MS = 5_000;

/** Compares a second change to an app with its first import, and measures the disk that many sessions of it take. */
export async function again(bench) {
  // The repository is the demo with a lock file. Installing the demo also warms the registry.
  const cwd = await installDemo(bench.cleanUp);
  const paths = globSync("**", { cwd, exclude: ["node_modules"] }).filter((path) => statSync(join(cwd, path)).isFile());
  const files = Object.fromEntries(paths.map((path) => [path, readFileSync(join(cwd, path))]));
  const { firstImport, newChange, megabytes } = await importer(bench, files);
  const samples = await alternate(bench.runs, { firstImport, newChange });
  await firstImport();
  const one = await megabytes();
  for (let count = 1; count < SESSIONS; count++) await newChange();
  return { again: compare(samples.newChange, samples.firstImport), disk: compare([await megabytes()], [one], "MB") };
}

/** Does the same for a Django app with PostgreSQL. Its Python is fetched in the round that only warms up. */
export async function python(bench) {
  const page = '<main><a href="/listings/1">The page counts as painted once it has such a link</a></main>';
  const { firstImport, newChange } = await importer(bench, { ...django.files, "desk/templates/login.html": page });
  const samples = await alternate(bench.runs, { firstImport, newChange });
  return { again_python: compare(samples.newChange, samples.firstImport) };
}

async function importer(bench, files) {
  const { browser, cleanUp } = bench;
  const git = await startGitServer();
  cleanUp.defer(git.close);
  await git.commit("team/shop", files);
  const product = await benchProduct(bench, {
    GIT_ALLOW: git.url,
    READY_WORKSPACE: "off",
    MAX_LIVE_SESSIONS: `${SESSIONS}`,
  });
  const user = await register(product);
  const { page, when, signIn, close } = await watchedVisitor(browser, product.url);
  cleanUp.defer(close);
  await signIn(user.token);

  async function paintedAfter(name) {
    await quiet();
    const [click, painted] = await Promise.all([when("click"), when("painted"), button(page, name).click()]);
    await setTimeout(LOOKED_AT_MS);
    await user.call("POST", `/dev-servers/stop/${workspaceOf(page).sessionId()}`);
    return painted - click;
  }
  async function firstImport() {
    for (const { id } of await user.call("GET", "/apps")) await user.call("DELETE", `/apps/${id}`);
    await page.goto("/chat");
    await button(page, "Create New Session").click();
    await page.getByRole("dialog").getByRole("radio", { name: "Git address" }).click();
    await page.getByLabel("Repository address").fill(`${git.url}/team/shop.git`);
    return paintedAfter("Create Session");
  }
  async function newChange() {
    await page.goto("/dashboard");
    return paintedAfter("New change");
  }
  // An overlay's work folder cannot be read, and holds nothing.
  const megabytes = async () =>
    Number.parseInt(
      (await execa("du", ["-smc", "host/sessions", "host/packages"], { cwd: product.dataDir, reject: false })).stdout
        .split("\n")
        .at(-1),
      10,
    );
  return { firstImport, newChange, megabytes };
}
