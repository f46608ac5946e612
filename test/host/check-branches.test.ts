// @module-tag slow
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { findBrowser } from "../../sandbox-host/check/browser/find-browser.ts";
import { refuse, run, say } from "../support/model-service.ts";
import { startInProcessHost } from "./in-process.ts";

const { model, sessionOf, close } = await startInProcessHost();
afterAll(close);

const write = (path, content) => run(`cat > ${path} <<'END'\n${content}\nEND`);
const page = (text, script = "") =>
  `<!doctype html><h1>${text}</h1><a href="/about.html">About</a><script>${script}</script>`;

describe("with a browser", async () => {
  const browserPath = await findBrowser();
  const site = (files = {}, settings = {}) =>
    sessionOf({ "index.html": page("Home"), "about.html": page("About"), ...files }, { browserPath, ...settings });

  test("the same error twice ends the repairs early, on another page too", async () => {
    const session = await site({}, { CHECK_PAGES: 2 });
    const attempt = (text) => [write("about.html", page(text, "same()")), say("Done!")];
    model.script(...["one", "two", "never"].flatMap(attempt));
    expect((await session.ask("Change the other page")).verdict).toMatchObject({ status: "broken", repairs: 1 });
  });

  test("a blank page is caught, and a model that fails during the repair leaves the last good version", async () => {
    const session = await site();
    const noCredit = refuse(429, { error: { code: "insufficient_quota" } });
    model.script(write("index.html", "<!doctype html><div></div>"), say("All clean."), noCredit);
    expect(await session.ask("Clean it up")).toMatchObject({ kind: "set_aside", id: 3 });
    expect(model.calls[2].text).toContain("blank_page");
    expect(await session.running("index.html")).toBe(page("Home"));
  });

  test("an old error is not blamed on the change", async () => {
    const session = await site({ "index.html": page("Home", "alwaysBroken()") });
    expect(await session.ask('Change "Home" to "Start"')).toMatchObject({
      kind: "changed",
      verdict: { status: "partial", note: expect.stringContaining("already failing") },
    });
    expect(await session.running("index.html")).toContain("Start");
  });

  test("nor is one that began after the last check", async () => {
    const session = await site({ "index.html": page("Home", "</script><script src=/api.js>"), "api.js": "" });
    expect((await session.ask('Change "Home" to "Start"')).verdict.note).toBeUndefined();
    await writeFile(join(session.folders.workspace.host, "api.js"), "backEndIsDown()");
    expect(await session.ask('Change "Start" to "Begin"')).toMatchObject({
      kind: "changed",
      verdict: { status: "partial" },
    });
  });

  test("a change of which a part is ignored is not called passed", async () => {
    const session = await site({ ".gitignore": "lib/" });
    model.script(run("mkdir lib; touch lib/later.js; echo '<p>New</p>' >> index.html"), say("Done."), say("Done."));
    expect((await session.ask("Add it")).verdict).toMatchObject({
      status: "partial",
      note: expect.stringContaining("ignored"),
    });
  });

  test("a path that names another site is never opened", async () => {
    const session = await site();
    const { verdict } = await session.ask('Change "Home" to "Start"', { pagePath: "//other.invalid/" });
    expect(verdict).toMatchObject({ status: "partial", note: expect.stringContaining("it leads to another site") });
  });

  test("a first change has its picture from before, and its files move once", async () => {
    const session = await site({}, { CHECK_PICTURES: true });
    const { pictures } = await session.ask('Change "Home" to "Start"');
    expect(pictures).toMatchObject([{ path: "/", before: expect.any(String), regions: [{}] }]);
    expect(session.events.filter(({ type }) => type === "file_change")).toHaveLength(1);
  });
});

test("without a browser the verdict is partial and says how to get the full one, and a compile error is still caught", async () => {
  const session = await sessionOf();
  const { verdict } = await session.ask('Change "Welcome to your new app" to "Hello"');
  expect(verdict).toMatchObject({ status: "partial", note: expect.stringContaining("install Chrome or Chromium") });
  model.script(write("src/App.tsx", "export const App = () => <h1>"), say("Done."), say("I cannot."));
  expect((await session.ask("Break it")).verdict.status).toBe("broken");
});

test("a conversation that is too long for the model goes on in a fresh one, from the turn's own version", async () => {
  const session = await sessionOf({ "index.html": page("Home") });
  model.script(say("Noted."));
  await session.ask("Remember the pelicans");
  const tooLong = refuse(400, { error: { code: "context_length_exceeded" } });
  model.script(run("touch half.txt"), tooLong, say("Still here."));
  expect(await session.ask("One more thing")).toMatchObject({ kind: "unchanged", reply: "Still here." });
  expect(model.calls.map(({ text }) => text.includes("pelicans"))).toEqual([true, true, false]);
});
