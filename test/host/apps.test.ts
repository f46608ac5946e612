// @module-tag slow
import { globSync } from "node:fs";
import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { afterAll, afterEach, expect, test } from "vitest";
import { register } from "../support/api-user.ts";
import { manifest, zipOf } from "../support/archives.ts";
import { startGitServer } from "../support/git-server.ts";
import { DEMO_KEY, run, say, startModelService, useTool } from "../support/model-service.ts";
import { startNpmRegistry } from "../support/npm-registry.ts";
import { PARTIAL_CHECK, startProduct } from "../support/product.ts";

const [git, registry, model] = await Promise.all([startGitServer(), startNpmRegistry(), startModelService()]);
// Each install leaves a mark of its own.
const scripts = { postinstall: `node -e "require('fs').writeFileSync('mark', crypto.randomUUID())"` };
await registry.publish("greeting", "1.0.0", 'module.exports = "hello"', { scripts });
await registry.publish("farewell", "1.0.0", 'module.exports = "goodbye"');
const product = await startProduct({
  ...PARTIAL_CHECK,
  ...{ GIT_ALLOW: git.url, npm_config_registry: registry.url, MODEL_BASE_URL: model.url, DEMO_API_KEY: DEMO_KEY },
});
const user = await register(product);
afterEach(() => user.call("POST", "/dev-servers/shutdown-all"));
afterAll(() => Promise.all([product.dispose(), git.close(), registry.close(), model.close()]));

const FILES = {
  "package.json": manifest({ scripts: { start: "node server.js" }, dependencies: { greeting: "1.0.0" } }),
  "index.html": "<h1>First words</h1>",
  "server.js": `const fs = require("fs");
    require("http").createServer(({ url }, response) => {
      if (url === "/spoil") for (const path of ["node_modules/greeting/mark", "saved.txt"]) fs.writeFileSync(path, "spoilt");
      const path = url === "/" ? "index.html" : url.slice(1);
      response.end(fs.existsSync(path) ? fs.readFileSync(path) : "absent");
    }).listen(process.env.PORT);`,
};

const read = async (session, path) => (await session.preview(path)).text;
const markIn = (session) => read(session, "/node_modules/greeting/mark");

async function imported(source) {
  const first = await user.starterSession();
  expect(await first.import(source)).toMatchObject({ status: "running" });
  const { app_id } = await user.call("GET", `/sessions/${first.id}`);
  const newChange = async () => user.session((await user.call("POST", "/sessions/", { app_id })).id).running();
  return { first, newChange, appId: app_id, mark: await markIn(first) };
}

test("an app's packages are installed once, and nothing that a session writes reaches another", async () => {
  await git.commit("team/shop", FILES);
  const source = { git_url: `${git.url}/team/shop.git` };
  const { first, newChange, mark, appId } = await imported(source);
  await first.preview("/spoil");
  await first.ask('Change "First words" to "Own words"');
  const asked = registry.requests.length;

  const commit = await git.commit("team/shop", { "news.txt": "From the team" });
  const second = await newChange();
  const fork = await user.session((await user.call("POST", `/sessions/${first.id}/versions/3/fork`)).id).running();
  expect(await second.versions()).toMatchObject([{ commit }]);
  expect([await read(second, "/news.txt"), await read(second, "/"), await read(second, "/saved.txt")]).toEqual([
    "From the team",
    FILES["index.html"],
    "absent",
  ]);
  expect([await markIn(first), await markIn(second), await markIn(fork), registry.requests.length]).toEqual([
    "spoilt",
    mark,
    mark,
    asked,
  ]);
  expect((await second.ask('Change "First words" to "Next words"')).result.kind).toBe("changed");
  const work = await user.call("GET", `/work?app_id=${appId}`);
  expect(work.find(({ id }) => id === first.id)).toMatchObject({
    is_behind: true,
    overlaps: [{ session_id: second.id }],
  });
  await user.call("POST", "/dev-servers/shutdown-all");

  const other = await imported(source);
  expect(other.mark).not.toBe(mark);
  await user.call("DELETE", `/apps/${appId}`);
  expect(await readdir(join(product.dataDir, "host/packages"))).not.toContain(appId);
});

test("a first start's bundle serves later sessions of the same files, unless a turn has come before it was kept", async () => {
  const BUNDLE = "node_modules/.vite/deps/_metadata.json";
  const bundling = `fs.mkdirSync("node_modules/.vite/deps", { recursive: true });
    if (!fs.existsSync("${BUNDLE}")) fs.writeFileSync("${BUNDLE}", crypto.randomUUID());`;
  const server = FILES["server.js"].replace("\n", `\n${bundling}`).replace("saved.txt", BUNDLE);
  await git.commit("team/bundled", { ...FILES, "server.js": server });
  const { first, newChange, appId } = await imported({ git_url: `${git.url}/team/bundled.git` });
  const kept = () => globSync(`host/packages/${appId}/*/warm-*`, { cwd: product.dataDir });
  const bundleIn = (session) => read(session, `/${BUNDLE}`);
  const bundle = await bundleIn(first);
  await expect.poll(kept).toHaveLength(1);
  await first.preview("/spoil");
  expect([await bundleIn(first), await bundleIn(await newChange())]).toEqual(["spoilt", bundle]);
  await user.call("POST", "/dev-servers/shutdown-all");

  const earlier = kept();
  await git.commit("team/bundled", { "news.txt": "From the team" });
  const hasty = user.session((await user.call("POST", "/sessions/", { app_id: appId })).id);
  model.script(say("It is a shop."));
  await hasty.ask("What is this?");
  expect(await bundleIn(await hasty.running())).not.toBe(bundle);
  await setTimeout(5_000);
  expect(kept()).toEqual(earlier);

  await newChange();
  await expect.poll(() => kept().join()).toMatch(new RegExp(`^(?!${earlier})[^,]+$`));
});

test("what the seeds made serves later sessions of the same files and settings, and what a user saved does not", async () => {
  const writing = (name) => `node -p 'crypto.randomUUID()' > ${name}`;
  const scripts = { start: "node server.js", migrate: writing("migrated.txt"), seed: writing("saved.txt") };
  await git.commit("team/seeded", { ...FILES, "package.json": manifest({ scripts, dependencies: { greeting: "1" } }) });
  const { first, newChange } = await imported({ git_url: `${git.url}/team/seeded.git` });
  const dataIn = async (session) => [await read(session, "/migrated.txt"), await read(session, "/saved.txt")];
  const seeded = await dataIn(first);
  await first.preview("/spoil");
  const second = await newChange();
  expect(await dataIn(second)).toEqual(seeded);

  const madeAnew = seeded.map((text) => expect.stringMatching(RegExp(`^(?!${text})[\\w-]{36}\n$`)));
  await user.call("POST", `/projects/data/${second.id}/reset`);
  expect(await dataIn(await second.running())).toEqual(madeAnew);
  await first.configure({ env: "SHOP=other" });
  expect(await read(first, "/saved.txt")).toBe("spoilt");
  expect(await dataIn(await newChange())).toEqual(madeAnew);
});

test("data that was saved before the app had seeds reaches no other session", async () => {
  const { first, newChange } = await imported(await zipOf(FILES));
  await first.preview("/spoil");
  await first.configure({
    recipe: { services: [], processes: [], setup: [{ kind: "seed", folder: "", command: "true" }] },
  });
  expect([await read(first, "/saved.txt"), await read(await newChange(), "/saved.txt")]).toEqual(["spoilt", "absent"]);
});

test("Codex reads the shared packages, and one that it adds is its session's alone", async () => {
  const { first, newChange, mark } = await imported(await zipOf(FILES));
  const add = `sed -i 's/"greeting"/"farewell": "1.0.0", "greeting"/' package.json`;
  model.script(run(`node -p 'require("greeting")' > said.txt; ${add}`), useTool("server_log"), say("Added."));
  expect((await first.ask("Say goodbye too")).result.kind).toBe("changed");
  const farewellIn = (session) => read(session, "/node_modules/farewell/index.js");
  expect([await read(await first.running(), "/said.txt"), await farewellIn(first), await markIn(first)]).toEqual([
    "hello\n",
    expect.stringContaining("goodbye"),
    mark,
  ]);
  expect(await farewellIn(await newChange())).toBe("absent");

  await user.call("POST", `/sessions/${first.id}/versions/3/base`);
  expect(await farewellIn(await newChange())).toContain("goodbye");
  await first.replyTo((await user.call("POST", `/sessions/${first.id}/versions/2/restore`)).message);
  expect([await farewellIn(await first.running()), await markIn(first)]).toEqual(["absent", mark]);
});

test("packages outlast a restart, and are made again on a host that has lost them", async () => {
  const { first, newChange, mark } = await imported(await zipOf(FILES));
  await product.stop();
  await product.start();
  expect(await markIn(await newChange())).toBe(mark);

  await product.stop();
  await rm(join(product.dataDir, "host/packages"), { recursive: true });
  await product.start();
  await user.call("POST", `/dev-servers/start/${first.id}`);
  const rebuilt = await markIn(await first.running());
  expect([rebuilt.length, rebuilt === mark, await markIn(await newChange())]).toEqual([mark.length, false, rebuilt]);
});
