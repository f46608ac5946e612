import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { sourcesWith } from "../../sandbox-host/rule-edits/in-place/project.ts";
import { noIsolation } from "../../sandbox-host/sandbox/sandbox.ts";
import { changesBetween, Files } from "../../sandbox-host/source/files.ts";
import { Git, GitScripts, INITIALISE } from "../../sandbox-host/source/git.ts";
import { planByRule } from "../../sandbox-host/turns/planner.ts";

const folder = await mkdtemp(join(tmpdir(), "reshape-test-"));
const git = new Git(noIsolation(folder), { host: join(folder, "history") }, { host: folder });
const empty = new Files(git, await git.hash(`${INITIALISE}\ngit write-tree`));
afterAll(() => git.close().then(() => rm(folder, { recursive: true })));

const NEVER = new AbortController().signal;
const treeOf = (files) => empty.with(Object.entries(files).map(([path, content]) => ({ path, content })));
const button = (label) => `export const Button = () => <button>${label}</button>;`;
const replace = (from, to, places?) => ({ type: "replace_text", from, to, places });

test("all of many places are written with as few scripts as one is", async () => {
  async function scriptsFor(count) {
    const head = await treeOf(
      Object.fromEntries(Array.from({ length: count }, (_, n) => [`B${n}.tsx`, button("Export")])),
    );
    let scripts = 0;
    const counting = new GitScripts((...call) => git.bytes(...call).finally(() => scripts++));
    const { tree } = await planByRule(counting, head, replace("Export", "Download", "all"), NEVER);
    expect(await changesBetween(git, head, tree)).toHaveLength(count);
    expect(await new Files(git, tree).read(["B0.tsx"])).toEqual([{ path: "B0.tsx", content: button("Download") }]);
    return scripts;
  }
  expect(await scriptsFor(150)).toBe(await scriptsFor(1));
});

test.each([
  ["购物车", ["购物车", '{"\\u8d2d\\u7269\\u8f66"}', "&#36141;物车"]],
  ["корзина", ["Корзина", "КОРЗИНА", "&kcy;орзина"]],
  ["🛒", ["🛒", "&#x1F6D2;"]],
])("a search for %s reads only files that may hold it, however it is written", async (text, forms) => {
  const holding = Object.fromEntries(forms.map((form, index) => [`In${index}.tsx`, button(form)]));
  const head = await treeOf({ ...holding, "Other.tsx": button("结账, Оплата") });
  expect((await sourcesWith(new Files(git, head), text)).map(({ path }) => path)).toEqual(Object.keys(holding));
});

test("planning that passes its deadline leaves the request to a model, and holds up no other", async () => {
  const head = await treeOf({ "App.tsx": button("Export") });
  const stuck = new GitScripts(() => new Promise(() => {}));
  const stop = new AbortController();
  const waiting = planByRule(stuck, head, replace("Export", "Download"), stop.signal);
  expect(await planByRule(git, head, replace("Export", "Download"), NEVER)).toMatchObject({ kind: "edit" });
  stop.abort();
  await expect(waiting).rejects.toThrow("aborted");
  expect(await planByRule(stuck, head, replace("Export", "Download"), NEVER, 1)).toEqual({
    kind: "needs_model",
    miss: { type: "search_too_slow" },
  });
});

test.each([
  ["vue-i18n", "Cats | Dogs", "needs_model"],
  ["vue-i18n", "Cats & dogs", "edit"],
  ["i18next", "Cats | Dogs", "edit"],
  ["next-intl", "Hello {you}", "needs_model"],
])("with %s, the new translation %j is planned as %s", async (library, to, kind) => {
  const manifest = JSON.stringify({ dependencies: { [library]: "1" } });
  const head = await treeOf({ "package.json": manifest, "locales/en.json": '{"title":"Pets"}' });
  expect((await planByRule(git, head, replace("Pets", to), NEVER)).kind).toBe(kind);
});
