// @module-tag slow
import { afterAll, expect, test } from "vitest";
import { changeData } from "../../sandbox-host/app/data/change-data.ts";
import { findBrowser } from "../../sandbox-host/check/browser/find-browser.ts";
import { MAX_SET_UP_TRIES } from "../../worker/protocol/host/set-up.ts";
import { manifest } from "../support/archives.ts";
import { held, run, say, toolOutputIn, useTool } from "../support/model-service.ts";
import { startInProcessHost } from "./in-process.ts";

const { model, sessionOf, close } = await startInProcessHost();
afterAll(close);

const OPEN = 'const db = new (require("node:sqlite").DatabaseSync)(process.env.STORE);';
const UNUSUAL_APP = {
  "package.json": manifest({ scripts: { start: "node server.js" } }),
  "tools/tables.js": `${OPEN} db.exec("CREATE TABLE IF NOT EXISTS notes (title)");`,
  "tools/rows.js": `${OPEN} db.exec("INSERT INTO notes VALUES ('Seeded')");`,
  "tools/admin.js": `${OPEN} db.exec("INSERT INTO notes VALUES ('Admin')");`,
  "server.js": `${OPEN} console.log("Signing with", process.env.SIGNING);
    const titles = () => db.prepare("SELECT title FROM notes").all().map(({ title }) => title);
    titles();
    require("http").createServer((_, out) => out.setHeader("content-type", "text/html").end([titles(), process.env.SHOP, process.env.SIGNING?.length].join(" "))).listen(4567);`,
};

const step = (kind, file) => ({ kind, folder: "", command: `node tools/${file}.js` });
const WORKS = {
  variables: { STORE: "notes.db", SHOP: "codex's" },
  random_variables: [{ name: "SIGNING", bytes: 16, encoding: "hex" }],
  recipe: { services: [], processes: [], setup: [step("migrate", "tables"), step("seed", "rows")] },
};
const FAILS = { ...WORKS, start_command: "exit 3" };

async function brokenApp(options = {}) {
  const session = await sessionOf(UNUSUAL_APP, { project: { env: { SHOP: "owner's" } }, ...options });
  const state = async () => {
    await session.workspace.app.server.settled(new AbortController().signal);
    return session.workspace.app.server.state;
  };
  expect(await state()).toMatchObject({ status: "error" });
  const setUp = (stopped?) => session.ask("Set it up for me", { task: { type: "set_up" } }, stopped);
  return { session, state, setUp };
}
const outputs = () => model.calls.slice(1).map(toolOutputIn);

test("the set-up with which a page showed is saved, with its rows once, the owner's variable and no file changed", async () => {
  const { session, state, setUp } = await brokenApp();
  model.script(
    run("echo broken > server.js"),
    useTool("try_recipe", { start_command: "node tools/seed.js && node server.js" }),
    useTool("try_recipe", WORKS),
    useTool("try_recipe", FAILS),
    say("It runs."),
  );
  expect(await setUp()).toMatchObject({ kind: "unchanged", notes: [expect.stringContaining("saved it")] });
  expect(outputs().slice(1)).toEqual([
    expect.stringContaining("belong in set-up steps"),
    expect.stringMatching(/This try is saved[\s\S]*Signing with \[hidden\]/),
    expect.stringContaining("no working page. This try is not saved. Tries left: 4"),
  ]);
  expect(model.calls[0].text).toContain("variables_that_stay");
  expect(model.calls.at(-1).text).not.toContain(session.settings.env.SIGNING);
  expect((await state()).status).toBe("running");
  expect(await session.preview("/")).toBe("Seeded owner's 32");
  await session.reopen();
  expect([await session.preview("/"), await session.running("server.js")]).toEqual([
    "Seeded owner's 32",
    UNUSUAL_APP["server.js"],
  ]);
});

test("a page that throws, or lacks another site's script, is saved, but not in place of a sound one", async () => {
  const { session, setUp } = await brokenApp({ browserPath: await findBrowser(), project: {} });
  const showing = (SHOP) => useTool("try_recipe", { ...WORKS, variables: { ...WORKS.variables, SHOP } });
  const throwing = "<script>null.x</script>";
  const lacking = '<script src="https://cdn.invalid/jquery.js"></script><script>jQuery()</script>';
  model.script(showing(throwing), showing(lacking), showing(throwing), say("It runs."));
  await setUp();
  expect(outputs().map((text) => /It shows (.*? saved)/.exec(text)[1])).toEqual([
    "a page with errors. This try is saved",
    "a page. This try is saved",
    "a page with errors. This try is not saved",
  ]);
  expect(session.settings.env.SHOP).toBe(lacking);
});

test("a second set-up runs only its new seed, on the user's rows, and those can be brought back", async () => {
  const { session, setUp } = await brokenApp();
  model.script(useTool("try_recipe", WORKS), say("It runs."));
  await setUp();
  const setup = [...WORKS.recipe.setup, step("seed", "admin")];
  model.script(useTool("try_recipe", { recipe: { ...WORKS.recipe, setup } }), say("Sign in as Admin."));
  expect((await setUp()).notes).toEqual([expect.stringContaining("saved it"), expect.stringContaining("earlier data")]);
  expect(await session.preview("/")).toMatch(/^Seeded,Admin /);
  await changeData(session.workspace.app, session.workspace.data, "rewind");
  expect(await session.preview("/")).toMatch(/^Seeded /);
});

test("a set-up's seed runs although the failed start has left an empty database", async () => {
  const { session, setUp } = await brokenApp({ project: { env: { STORE: "notes.db" } } });
  expect(await session.running("notes.db")).toBe("");
  model.script(useTool("try_recipe", WORKS), say("It runs."));
  await setUp();
  expect([outputs()[0], await session.preview("/")]).toEqual(
    [/seed: done/, /^Seeded /].map((words) => expect.stringMatching(words)),
  );
});

test("another start command runs in the folder that was detected", async () => {
  const session = await sessionOf({
    "client/index.html": "<h1>Shop</h1>",
    "README.md": "Our shop",
    "api/package.json": UNUSUAL_APP["package.json"],
  });
  const { root } = await session.workspace.app.analyse();
  model.script(useTool("try_recipe", { start_command: "pwd; exit 3" }), say("No."));
  await session.ask("Set it up for me", { task: { type: "set_up" } });
  expect([root, outputs()[0]]).toEqual(["client", expect.stringContaining("/workspace/client")]);
});

test("tries are bounded, and Codex's word that it works saves nothing", async () => {
  const { session, state, setUp } = await brokenApp();
  model.script(...Array.from({ length: MAX_SET_UP_TRIES + 1 }, () => useTool("try_recipe", FAILS)), say("It runs."));
  expect(await setUp()).toMatchObject({ notes: [expect.stringContaining("No set-up that was tried")] });
  expect(outputs().at(-1)).toContain("no try left");
  expect([(await state()).status, session.settings, await session.running("notes.db")]).toEqual([
    "error",
    { env: { SHOP: "owner's" } },
    undefined,
  ]);
});

test("a stopped set-up is taken back, and an ordinary request cannot try one", async () => {
  const { session, state, setUp } = await brokenApp();
  const thinking = held(say("It runs."));
  const stop = new AbortController();
  model.script(useTool("try_recipe", WORKS), thinking);
  const ended = setUp(stop.signal);
  await thinking.reached;
  stop.abort();
  expect([(await ended).kind, (await state()).status, await session.running("notes.db")]).toEqual([
    "stopped",
    "error",
    undefined,
  ]);
  thinking.release();

  model.script(useTool("try_recipe", WORKS), say("No."));
  await session.ask("Make it start");
  expect(outputs()).toEqual([expect.stringContaining("works only when")]);
});
