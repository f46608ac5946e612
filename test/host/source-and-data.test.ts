// @module-tag slow
import { existsSync } from "node:fs";
import { mkdir, rm, rmdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { manifest } from "../support/archives.ts";
import { addFile, held, refuse, run, say } from "../support/model-service.ts";
import { DATA_FILES, notesServer } from "../support/notes-server.ts";
import { startInProcessHost } from "./in-process.ts";

const { model, sessionOf, close } = await startInProcessHost();
afterAll(close);

const NO_CREDIT = refuse(429, { error: { code: "insufficient_quota" } });
const retitle = (title) => run(`sed -i 's/title = .*/title = "${title}";/' server.js`);
const dataOf = (session) => Promise.all(DATA_FILES.map(session.running));
const inEachFile = (notes) => DATA_FILES.map(() => notes);

/** Runs a turn, and `meanwhile` just before the model's last step. */
async function askAndMeanwhile(session, [...steps], meanwhile, ...more) {
  const last = held(steps.pop());
  model.script(...steps, last);
  const outcome = session.ask("Do it", ...more);
  await last.reached;
  await meanwhile();
  last.release();
  return outcome;
}

describe("the app's data", () => {
  test("that is saved while Codex works is in no version, and outlasts its undo and a restore", async () => {
    const session = await sessionOf(notesServer());
    const change = await askAndMeanwhile(session, [retitle("Ours"), say("Done.")], () => session.preview("/add/one"));
    expect(change).toMatchObject({ kind: "changed", files: ["server.js"], notes: [] });
    expect(await session.preview("/add/two")).toBe("Ours");

    expect((await session.goBack("undo", change.id)).files).toEqual(["server.js"]);
    expect(await session.preview("/add/three")).toBe("My notes");
    await session.goBack("restore", change.id);
    expect([await session.preview("/"), await dataOf(session)]).toEqual(["Ours", inEachFile("one;two;three;")]);
  });

  test("outlasts a turn that empties .gitignore and fails, one that is stopped, and one that is set aside", async () => {
    const session = await sessionOf(notesServer());
    const failed = await askAndMeanwhile(session, [run(": > .gitignore"), NO_CREDIT], () => session.preview("/add/a"));
    const stop = new AbortController();
    const stopping = () => session.preview("/add/b").then(() => stop.abort());
    const stopped = await askAndMeanwhile(session, [retitle("Never"), say("Done.")], stopping, {}, stop.signal);
    model.script(
      run("echo 'broken(' >> server.js; echo seed > seed.txt; echo [] > notes.json"),
      say("Done."),
      NO_CREDIT,
    );
    const broken = await session.ask("Break it");

    expect([failed, stopped, broken].map(({ kind }) => kind)).toEqual(["failed", "stopped", "set_aside"]);
    expect([await session.preview("/"), await dataOf(session)]).toEqual(["My notes", inEachFile("a;b;")]);
  });

  test("gives way to a turn that changes that very file, which says so; undoing it brings the data back", async () => {
    const session = await sessionOf(notesServer());
    await session.preview("/add/mine");
    model.script(run("echo seeded > seed.txt"), say("Seeded."));
    const change = await session.ask("Seed it");
    expect(change.notes).toEqual([expect.stringMatching(/replaced what the app itself had saved in `seed.txt`/)]);
    expect(await dataOf(session)).toEqual(["mine;", "mine;", "seeded\n"]);
    await session.goBack("undo", change.id);
    expect(await dataOf(session)).toEqual(inEachFile("mine;"));
  });

  test("outlasts a cleanup, after which the host fetches nothing of the starter", async () => {
    const session = await sessionOf(notesServer());
    await session.preview("/add/first");
    session.downloads.length = 0;
    await session.reopen(session.cleanUp);
    expect(session.downloads).toEqual([`/blobs/${session.versions[1].checkpoint.bundle.id}/0`]);
    expect(await dataOf(session)).toEqual(inEachFile("first;"));
  });

  test("is out of reach of Codex and of an export's check, which both have the packages", async () => {
    const session = await sessionOf(
      notesServer({
        "package.json": manifest({ scripts: { start: "node server.js" }, dependencies: { tax: "file:tax" } }),
        "tax/package.json": manifest({ name: "tax" }),
        "tax/index.js": "module.exports = 19",
      }),
    );
    await session.preview("/add/mine");
    await mkdir(join(session.folders.workspace.host, "node_modules/rate"));
    await writeFile(join(session.folders.workspace.host, "node_modules/rate/index.js"), "module.exports = 7");
    const command = `node -p 'require("tax") + " and " + require("rate")'; for file in /running-copy/notes.*; do (: > $file) 2> /dev/null; done`;
    const cache = "mkdir node_modules/.tmp && echo cached; echo 0 > node_modules/rate/index.js";
    model.script(run(`echo 'module.exports = 20' > tax/index.js; ${command}; ${cache}`), say("Looked."));
    const { files, checkpoint } = await session.ask("Try the packages");
    expect(files).toEqual(["tax/index.js"]);
    expect(model.lastToolOutput()).toMatch(/20 and 7.*cached/s);

    const order = { head: checkpoint.commit, command: `${command}; : > notes.db; : > server.js` };
    const result = await session.workspace.checkForExport(order, new AbortController().signal);
    expect(result).toEqual({ passed: true, output: "20 and 7" });
    expect([await dataOf(session), await session.running("server.js")]).toEqual([
      inEachFile("mine;"),
      notesServer()["server.js"],
    ]);
  });
});

describe("what is not in the version does not run", () => {
  const addTax = run(`mkdir lib; echo 'exports.rate = 19' > lib/tax.js; echo 'require("./lib/tax.js")' >> server.js`);

  test("Codex is told which file is ignored before the app sees any of it, and can put that right", async () => {
    const session = await sessionOf(notesServer());
    const move = run(
      "mv lib/tax.js .; sed -i s,lib/tax,tax, server.js; mkdir lib/coverage; echo run > lib/coverage/report",
    );
    model.script(addTax, say("Added."), move, say("Tax is in."));
    expect(await session.ask("Add tax")).toMatchObject({
      ...{ kind: "changed", summary: "Tax is in.", files: ["server.js", "tax.js"], notes: [] },
      verdict: { repairs: 0 },
    });
    expect(model.calls[2].text).toMatch(/leaves out files that you wrote.*lib\/tax\.js/);
  });

  test("if it does not, the change is not called done, and the user is told the file", async () => {
    const session = await sessionOf(notesServer());
    model.script(addTax, ...Array(3).fill(say("Added.")));
    expect(await session.ask("Add tax")).toMatchObject({
      kind: "set_aside",
      notes: [expect.stringContaining("`lib/tax.js`")],
    });
    expect(await session.running("lib/tax.js")).toBeUndefined();
  });

  test("nor does a .env, which the next turn does not find either", async () => {
    const session = await sessionOf(notesServer());
    await session.workspace.prepare({});
    model.script(addFile(".env", "SHOP=dummy"), say("Set."), NO_CREDIT);
    expect(await session.ask("Name the shop")).toMatchObject({
      kind: "unchanged",
      notes: [expect.stringMatching(/`\.env`.*session's settings/)],
    });
    model.script(run("ls -A"), say("Looked."));
    await session.ask("Look");
    expect(model.lastToolOutput()).toContain("server.js");
    expect([await session.running(".env"), model.lastToolOutput().includes(".env")]).toEqual([undefined, false]);
  });
});

test("a turn starts only from exactly its version, even if the last one could not be taken back", async () => {
  const session = await sessionOf({ "index.html": "<p>Hello</p>" });
  // Git can write no more, as on a full disk.
  const obstacle = join(session.folders.history.host, "index.lock");
  await askAndMeanwhile(session, [addFile("half.txt", "half"), NO_CREDIT], () => mkdir(obstacle));
  expect(existsSync(join(session.folders.source.host, "half.txt"))).toBe(true);
  model.script(addFile("next.txt", "next"), say("Done."));
  expect([(await session.ask("Add the next")).kind, model.calls]).toEqual(["failed", []]);

  await rmdir(obstacle);
  expect((await session.ask("Add the next")).files).toEqual(["next.txt"]);
  expect(await session.running("half.txt")).toBeUndefined();
});

test("a change that spans files reaches the app as one batch, once Codex has finished", async () => {
  const session = await sessionOf({ "index.html": "<p>Hello</p>" });
  const both = () => Promise.all(["a.txt", "b.txt"].map(session.running));
  const steps = [addFile("a.txt", "a"), addFile("b.txt", "b"), say("Done.")];
  await askAndMeanwhile(session, steps, async () => expect(await both()).toEqual([undefined, undefined]));
  expect(await both()).toEqual(["a\n", "b\n"]);
  expect(session.events.flatMap(({ change }) => change?.file_path ?? [])).toEqual(["a.txt", "b.txt"]);
});

test("what the app wrote between turns is no part of the next version", async () => {
  const session = await sessionOf({ "index.html": "<p>Hello</p>" });
  await writeFile(join(session.folders.workspace.host, "generated.d.ts"), "by the dev server");
  model.script(addFile("mine.txt", "mine"), say("Done."));
  expect((await session.ask("Add mine")).files).toEqual(["mine.txt"]);
});

test("a protected path is refused before the app sees any of the change", async () => {
  const session = await sessionOf({ "index.html": "<p>Hello</p>", "legal/terms.html": "<p>Terms</p>" });
  const guidance = { notes: "", protected_paths: ["legal"] };
  model.script(run("echo new | tee index.html legal/terms.html"), say("Done."));
  for (const request of ["Rewrite it all", 'Change "Terms" to "Rules"'])
    expect(await session.ask(request, { guidance })).toMatchObject({
      reason: "protected_path",
      detail: "legal/terms.html",
    });
  expect(session.events.filter(({ type }) => type === "file_change")).toEqual([]);
  expect(await session.running("index.html")).toBe("<p>Hello</p>");
});

test("the host says at once that the model has answered, since it may not live to end the turn", async () => {
  const session = await sessionOf({ "index.html": "<p>Hello</p>" });
  const hasSaid = () => session.events.some(({ modelAnswered }) => modelAnswered);
  await askAndMeanwhile(session, [NO_CREDIT], () => {});
  expect(hasSaid()).toBe(false);
  await askAndMeanwhile(session, [run("true"), NO_CREDIT], () => expect(hasSaid()).toBe(true));
});

test("a running copy without a ledger, as format 1 left it, keeps its data and takes changes", async () => {
  const session = await sessionOf(notesServer());
  await session.preview("/add/old");
  await session.reopen(async () => {
    await rm(session.folders.state, { recursive: true });
    await rm(join(session.folders.workspace.host, "package.json"));
  });
  expect(await session.running("package.json")).toBeDefined();
  expect((await session.ask('Change "My notes" to "Ours"')).notes).toEqual([]);
  expect([await session.preview("/"), await dataOf(session)]).toEqual(["Ours", inEachFile("old;")]);
});
