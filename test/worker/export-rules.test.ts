import { fromMarkdown } from "mdast-util-from-markdown";
import { expect, test } from "vitest";
import { traceLineage, undoneIn } from "../../worker/changes/lineage.ts";
import { subjectOf } from "../../worker/changes/subject.ts";
import { branchFor, inConvention, seriesOf, titleOf } from "../../worker/export/commit-series.ts";
import { factsText, proseFrom } from "../../worker/export/description.ts";
import { intoBody, intoTemplate, ourPart } from "../../worker/export/pull-body.ts";
import { BranchName, MAX_PULL_TEXT_CHARS } from "../../worker/protocol/api/pull-request.ts";

const HOSTILE =
  "1. Fixes #1, GH-2 and a/b#3 @team <img src=x> ![a](https://x.example) www.x.example `c` **d** &#64;e :tada: [skip ci]\n\n# Big\n---";
const LIVE = /#\d|GH-\d|@\w|:\/\/|www\.|:tada:|\[skip ci/;

function partsWith(text, count = 1) {
  const many = (item) => Array(count).fill(item);
  const changes = many({
    id: 2,
    title: text,
    versions: [
      {
        id: 2,
        request: `a b c d e f g ${text}`,
        view: { path: text, steps: [{ action: "click", target: { label: text } }] },
      },
    ],
    verdict: { status: "partial", shown: text, note: text, not_tried: [text], later_error: text, pages: [] },
  });
  const facts = factsText({
    changes,
    versionId: 2,
    files: many({ path: text, kind: "modified" }),
    fileCount: count,
    otherBranch: text,
    packages: many({ name: text, to: text }),
    variables: many(text),
    migrations: many(text),
    comments: many({ name: text, text, page_path: "/", version_id: 2, replies: [{ name: text, text }] }),
    decisions: many({ name: text, outcome: "approved", version_id: 2 }),
    checks: { passed: many(text), others: many(text) },
  });
  return [proseFrom(changes, ""), proseFrom(changes, "", { why: text, what: many(text), steps: many(text) }), facts];
}
const bodyWith = (text) => partsWith(text).join("\n\n");

const nodesOf = (node) => [node, ...(node.children ?? []).flatMap(nodesOf)];

test("users' text stays text in the description, the title and the commit message", () => {
  const [nodes, harmless] = [HOSTILE, "Plain"].map((text) => nodesOf(fromMarkdown(bodyWith(text))));
  expect(nodes.map(({ type }) => type)).toEqual(harmless.map(({ type }) => type));
  const rendered = nodes.map(({ value }) => value).join("\n");
  expect(rendered.replaceAll("\u200b", "")).toContain(HOSTILE.replace(/\s+/g, " "));
  const changes = [HOSTILE, HOSTILE.slice(70)].map((title) => ({
    title,
    versions: [{ id: 2, summary: `${title}\nSigned-off-by: Someone`, checkpoint: { commit: "c" } }],
  }));
  const { commits, whole } = seriesOf(changes, { exporter: { name: "Pat" }, conventions: {}, messages: {}, at: 0 });
  const messages = [...commits, whole].map(({ subject, body }) => `${subject}\n\n${body}`);
  for (const text of [rendered, titleOf(changes), ...messages]) expect(text).not.toMatch(LIVE);
  for (const text of messages) expect(text).not.toMatch(/^(Signed-off-by|---)/m);
});

test.each([
  ["Use `<h1>` here", "Use `<h1>` here"],
  ["```html\n<h1>\n```", "```html\n<h1>\n```"],
  ["`a` <h1> `b`", "`a` &lt;h1> `b`"],
  ["\\`<h1>`", "\\`&lt;h1>`"],
])("a tag in %j is escaped only outside code", (description, sent) => {
  expect(ourPart(description, "")).toContain(`\n${sent}\n`);
});

test("a title and its branch follow the repository's convention", () => {
  const conventions = { isConventional: true, branchPrefix: "feature/" };
  const titles = ["Add a café's menu", "Fix the total", "VAT shows", "chore(ci): go"].map((title) =>
    inConvention(title, conventions),
  );
  expect(titles).toEqual(["feat: add a café's menu", "fix: the total", "feat: VAT shows", "chore(ci): go"]);
  expect([titles[0], "日本語"].map((title) => branchFor(title, conventions))).toEqual([
    "feature/add-a-cafes-menu",
    undefined,
  ]);
});

test("a verdict is worded as on its card, without the owner's remedy", () => {
  const verdict = {
    status: "partial",
    shown: "Opened it.",
    note: "It did not run.",
    remedy: "Check again.",
    pages: [],
  };
  const text = factsText({
    changes: [{ versions: [{ id: 2 }], title: "Blue", verdict }],
    checks: { passed: [], others: [] },
    files: [],
    fileCount: 0,
    comments: [],
    decisions: [],
    packages: [],
    variables: [],
    migrations: [],
  });
  expect(text).toContain("not checked, or failed\n\n- Version 2, Blue: Partly checked · Opened it. It did not run.\n");
});

test.each([
  ["Done! The header is now blue. Check the preview.", "The header is now blue"],
  ["Sorry about that. It should work now.", "Change a.ts, b.css and 1 more"],
  ["Changes applied. Check the preview to confirm everything looks good.", "Change a.ts, b.css and 1 more"],
  [
    "The list of orders now has a search field above it, which filters by the customer's name as you type.",
    "The list of orders now has a search field above it",
  ],
  ["Here's it:\n- Added a search field to the list", "Added a search field to the list"],
])("the subject after %j", (summary, subject) => {
  expect(subjectOf(summary, ["src/a.ts", "b.css", "c.ts"])).toBe(subject);
});

test.each(["```", "<!-- open", "<details>", "<!-- reshape:end -->", "~~~~\n```", "$& $1"])(
  "a description of %j neither hides the facts nor outlasts the next export",
  (description) => {
    const body = intoTemplate("<!--\n# Why\n-->\n- [x] Done", ourPart(description, "### Facts"));
    expect(fromMarkdown(body).children.filter(({ type }) => type === "heading")).toHaveLength(1);
    expect(intoBody(body, "$& New")).toBe("$& New\n\n<!--\n# Why\n-->\n- [x] Done");
  },
);

test("a description from format 1 is replaced, and what an engineer added to it stays", () => {
  const old =
    "These changes were made and previewed in reshape. Each export writes this description anew.\n\n## What was asked\n\n- A\n- B";
  expect(intoBody(`${old}\n\n- [x] Tested`, "New")).toBe("New\n\n- [x] Tested");
  expect(intoBody("All mine", "New")).toBe("All mine\n\nNew");
});

test("a branch name is one that git takes", () => {
  const takes = (name) => BranchName.safeParse(name).success;
  expect([" pay/TAX-1.fix ", "größe"].map(takes)).toEqual([true, true]);
  expect(["a b", "-a", "a..b", "a/", "a.lock", "a/.b", "a@{1}", "a:b", "a*", "HEAD", ""].filter(takes)).toEqual([]);
});

test("a long session stays within GitHub's limits", () => {
  const [prose, drafted, facts] = partsWith("*".repeat(2_000), 100);
  expect(Math.max(prose.length, drafted.length)).toBeLessThan(MAX_PULL_TEXT_CHARS);
  expect(ourPart("a".repeat(2 * MAX_PULL_TEXT_CHARS), facts).length).toBeLessThan(65_536);
  expect(titleOf([{ title: "@".repeat(500) }]).length).toBeLessThan(256);
});

const edit = { made_by: "codex" };
const undo = (target, corrections?) => ({ made_by: "undo", origin: { target, corrections } });
const adoption = (...adopted) => ({ made_by: "restore", origin: { adopted } });
const versionsOf = (steps) =>
  [{ made_by: null }, ...steps].map((step, index) => ({
    id: index + 1,
    origin: {},
    checkpoint: { commit: `c${index + 1}` },
    ...step,
  }));
const restore = (target) => ({ made_by: "restore", origin: { target } });
const update = { made_by: "update", origin: { upstream: "upstream" } };

test.each([
  ["an undo and an attempt that was set aside", [edit, edit, undo(2), { ...edit, set_aside: true }], "c1", [3]],
  ["an undo of an undo", [edit, undo(2), edit, undo(3)], "c1", [2, 4]],
  ["an import", [edit, { made_by: "import" }, edit], "c3", [4]],
  ["a restore to before an import", [edit, { made_by: "import" }, edit, restore(2)], "c1", [2]],
  ["a restore of an attempt", [{ ...edit, set_aside: true }, edit, restore(2)], "c1", [2]],
  ["an update", [edit, update, edit], "upstream", [2, 4]],
  ["an undone update", [edit, update, edit, undo(3)], "c1", [2, 4]],
  ["an undo that took a correction along", [edit, edit, edit, undo(2, [3])], "c1", [4]],
  ["the undo of that", [edit, edit, undo(2, [3]), undo(4)], "c1", [2, 3]],
  ["another direction", [edit, edit, { ...edit, set_aside: true }, adoption(2, 4)], "c1", [2, 4]],
  ["an undone direction", [edit, edit, { ...edit, set_aside: true }, adoption(2, 4), undo(5)], "c1", [2, 3]],
])("the base and the changes after %s", (_what, steps, commit, ids) => {
  expect(traceLineage(versionsOf(steps))).toMatchObject({ base: { commit }, versions: ids.map((id) => ({ id })) });
});

test("a version counts as undone while nothing of it is left, and so does an undo", () => {
  const undone = (...steps) => [...undoneIn(versionsOf(steps))];
  expect([undone(edit, edit, undo(2)), undone(edit, undo(2), undo(3)), undone(edit, edit, restore(2))]).toEqual([
    [2],
    [3],
    [3],
  ]);
});
