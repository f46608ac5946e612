import { afterAll, describe, expect, test, vi } from "vitest";
import { detectChecks } from "../../sandbox-host/app/detect-checks.ts";
import { lendPackages } from "../../sandbox-host/app/packages/lend.ts";
import { planLaunch } from "../../sandbox-host/app/plan.ts";
import { inFolder, ProjectTree } from "../../sandbox-host/app/project-tree.ts";
import newFailure from "../../sandbox-host/project-tools/checks/findings.ts";
import { ProjectChecks } from "../../sandbox-host/project-tools/checks/project-checks.ts";
import { DEFAULT_PROJECT_SETTINGS } from "../../worker/protocol/host/launch.ts";
import { manifest } from "../support/archives.ts";
import { serveOnLoopback } from "../support/loopback.ts";
import { addFile, run, say, toolOutputIn, useTool } from "../support/model-service.ts";
import { startNpmRegistry } from "../support/npm-registry.ts";
import { SLOW } from "../support/suites.ts";
import { BACKGROUND_CHECK_TIMEOUT_MS } from "../support/timeouts.ts";
import { WHOLE_APP, WHOLE_APP_SETTINGS } from "../support/whole-app.ts";
import { startInProcessHost } from "./in-process.ts";

vi.mock("../../sandbox-host/app/packages/lend.ts", { spy: true });

const { model, sessionOf, close } = await startInProcessHost();
afterAll(close);
vi.setConfig({ testTimeout: 3 * BACKGROUND_CHECK_TIMEOUT_MS });

/** Runs them as the session's object would have it, and returns the last report. */
async function background(session) {
  const { commit } = session.versions.at(-1).checkpoint;
  session.events.length = 0;
  session.workspace.runChecks(commit);
  const last = () => session.events.findLast((event) => event.type === "checks_run" && event.commit === commit)?.runs;
  await expect
    .poll(() => last()?.every(({ status }) => status !== "running"), { timeout: BACKGROUND_CHECK_TIMEOUT_MS })
    .toBe(true);
  return last();
}

const SHOP = {
  "package.json": manifest({
    scripts: { start: "node server.js", test: "node --test", lint: "echo 'old.js:1:1 error ancient'; false" },
  }),
  "server.js":
    'require("http").createServer((_, response) => response.setHeader("content-type", "text/html").end(require("fs").readFileSync("page.html"))).listen(4567);',
  "page.html": "<button>Buy now</button>",
  "page.test.js": `const { test } = require("node:test");
const assert = require("assert");
test("always failed", () => assert.fail());
test("has a button to buy", () => assert.match(require("fs").readFileSync("page.html", "utf8"), /Buy now/));`,
};

test("a one-word edit that breaks a test is blamed for that test alone, and its undo is cleared", SLOW, async () => {
  const session = await sessionOf(SHOP);
  const { id, madeBy } = await session.ask('Change "Buy now" to "Order"');
  expect(madeBy).toBe("direct_edit");
  expect(await background(session)).toMatchObject([
    { name: "Lint", status: "failed_before" },
    {
      name: "Tests",
      command: "npm run test",
      status: "failed",
      note: "the test “has a button to buy” does not pass",
      output: expect.stringContaining("Order"),
    },
  ]);
  await session.goBack("undo", id);
  expect((await background(session)).map(({ status }) => status)).toEqual(["failed_before", "failed_before"]);
});

test("the commit hook runs on what the session has changed, staged as for a commit", SLOW, async () => {
  const session = await sessionOf({
    "index.html": "<!doctype html><h1>Offers</h1>",
    "old.html": '<p style="color: red">',
    ".husky/pre-commit": `. "$(dirname "$0")/_/husky.sh"
if git diff --cached | grep -q '^+.*style='; then echo "No inline styles"; exit 1; fi; echo formatted >> index.html`,
  });
  await session.ask('Change "Offers" to "Deals"');
  expect(await background(session)).toMatchObject([{ name: "Commit hook", status: "passed" }]);
  model.script(await session.editing(["index.html", "<h1>", '<h1 style="color: red">']), say("Done."));
  await session.ask("Make it red");
  expect(await background(session)).toMatchObject([{ status: "failed", note: "“No inline styles”" }]);
  expect(await session.running("index.html")).not.toContain("formatted");
});

test(
  "Codex runs the starter's real type check and build, and the background takes over their results",
  SLOW,
  async () => {
    const session = await sessionOf();
    model.script(
      addFile("src/total.ts", 'export const total: number = "none";'),
      useTool("run_checks", { only: ["type"] }),
      addFile("src/total.ts", "export const total: number = 0;"),
      useTool("run_checks"),
      say("Done."),
    );
    expect(await session.ask("Add a total")).toMatchObject({ files: ["src/total.ts"], notes: [] });
    expect(toolOutputIn(model.calls[2])).toMatch(/Type check \(npm run typecheck\) FAILED.*src\/total.ts.*TS2322/s);
    expect(toolOutputIn(model.calls[4])).toMatch(/Type check .* passed\s+Build .* passed/);
    expect(session.events.flatMap(({ type, text }) => (type === "turn_step" ? text : []))).toEqual([
      ...[
        "Updated the total",
        "Ran the type check: failed",
        "Updated the total",
        "Ran the type check: passed",
        "Ran the build: passed",
      ],
    ]);
    expect((await background(session)).map(({ status }) => status)).toEqual(["passed", "passed"]);
    expect(await session.running("dist/index.html")).toBeUndefined();
  },
);

test(
  "the owner's list runs with the variables, at the lowest priority, and calls out only if allowed",
  SLOW,
  async () => {
    const calls = [];
    const api = await serveOnLoopback((request, response) => response.end(`${calls.push(request.url)}`));
    const checks = [
      { name: "Setting", command: 'test "$KEY $CI $NODE_ENV $(nice)" = "dummy-secret true  19"' },
      { name: "Leak", command: 'grep -q "Buy now" page.html || { echo "Error: $KEY"; false; }' },
    ];
    const check_command = `node -e 'fetch("${api.url}/x").then(({ ok }) => process.exit(+!ok))'`;
    const session = await sessionOf(SHOP, {
      project: { env: { KEY: "dummy-secret" }, checks, check_command },
      EGRESS_ALLOW: [`127.0.0.1:${api.port}`],
    });
    await session.ask('Change "Buy now" to "Order"');
    expect(await background(session)).toMatchObject([
      { status: "passed" },
      { status: "failed", note: "“Error: [hidden]”" },
      { name: "Check command", status: "not_run", note: expect.stringMatching(/^it cannot reach 127\.0\.0\.1/) },
    ]);
    expect(calls).toEqual([]);

    Object.assign(session.settings, { checks: [], may_save_outside: true });
    session.workspace.checks.forget();
    expect(await background(session)).toMatchObject([{ name: "Check command", status: "passed" }]);
    api.close();
  },
);

test.each([true, false])(
  "packages are copied at the lowest priority only if nobody waits: %s",
  SLOW,
  async (isBackground) => {
    const session = await sessionOf(SHOP, { project: { checks: [{ name: "Quick", command: "true" }] } });
    const { checkpoint } = await session.ask('Change "Buy now" to "Order"');
    lendPackages.mockClear();
    if (isBackground) await background(session);
    else await session.workspace.checks.runNow(checkpoint.commit, "true", new AbortController().signal);
    const forChecks = lendPackages.mock.calls.filter(([, to]) => to.host.endsWith("trial/copy"));
    expect(forChecks.map(([, , manner]) => manner.isBackground)).toEqual([isBackground]);
  },
);

test("a check that never ends does not hold up the next message", SLOW, async () => {
  const session = await sessionOf(SHOP, {
    project: { checks: [{ name: "Slow", command: "touch $HOME/began; sleep 986" }] },
  });
  const { checkpoint } = await session.ask('Change "Buy now" to "Order"');
  session.workspace.runChecks(checkpoint.commit);
  await expect
    .poll(() => session.running("../trial/cache/home/began"), { timeout: BACKGROUND_CHECK_TIMEOUT_MS })
    .toBe("");
  expect((await session.ask('Change "Order" to "Get"')).kind).toBe("changed");
});

test(
  "changed files go through the project's formatter, unless they were untidy before",
  SLOW,
  async ({ onTestFinished }) => {
    const registry = await startNpmRegistry();
    onTestFinished(registry.close);
    const prettier = await registry.republish("prettier");
    const session = await sessionOf(
      {
        ...SHOP,
        "package.json": manifest({ scripts: { start: "node server.js" }, devDependencies: { prettier } }),
        ".prettierrc": '{ "singleQuote": true, "printWidth": 40 }',
        ".prettierignore": "skipped.js",
        "app/[id]/tidy.jsx": "export const A = () => <p>Short</p>;\n",
        "untidy.js": "let   a = 1\n",
      },
      { registry: registry.url },
    );
    await session.ask('Change "Short" to "Rather longer than before"');
    expect(await session.running("app/[id]/tidy.jsx")).toBe(
      "export const A = () => (\n  <p>Rather longer than before</p>\n);\n",
    );

    model.script(
      run(`for name in new skipped untidy; do echo 'let  b = "x"' >> $name.js; done; echo 'let (' > broken.js`),
      say("Done."),
    );
    await session.ask("Add some");
    const texts = await Promise.all(
      ["new", "skipped", "untidy", "broken"].map((name) => session.running(`${name}.js`)),
    );
    expect(texts).toEqual(["let b = 'x';\n", 'let  b = "x"\n', 'let   a = 1\nlet  b = "x"\n', "let (\n"]);
  },
);

function checksIn(manifests, root = "", processes = []) {
  const paths = [...Object.keys(manifests).map((folder) => inFolder(folder, "package.json")), "yarn.lock"];
  const tree = new ProjectTree(paths, new Map(Object.entries(manifests)));
  const recipe = { services: [], setup: [], processes };
  return detectChecks(tree, planLaunch(tree, { ...DEFAULT_PROJECT_SETTINGS, root, recipe }));
}

test("each part's checks are found, and the top folder's unless they only run those", () => {
  const top = { workspaces: ["*"], scripts: { test: "npm test --workspaces", lint: "eslint ." } };
  const client = { scripts: { dev: "vite", test: "vitest", build: "vite build" }, dependencies: { vite: "8" } };
  const parts = { "": top, client, server: { scripts: { test: "node --test" } } };
  const found = (manifests) => checksIn(manifests, "client", [{ folder: "server", command: "node ." }]);
  expect(found(parts)).toEqual([
    { name: "Lint (top folder)", command: "yarn run lint", folder: "" },
    { name: "Tests (client)", command: "yarn run test" },
    { name: "Tests (server)", command: "yarn run test", folder: "server" },
    { name: "Build", command: "yarn run build" },
  ]);
  const withLibrary = { ...parts, shared: { scripts: { test: "vitest" } } };
  expect(found(withLibrary).map(({ name }) => name)).toContain("Tests (top folder)");
});

test("a back end's tests get a migrated database of their own, and leave the user's data alone", SLOW, async () => {
  const session = await sessionOf(
    {
      ...WHOLE_APP,
      "api/package.json": manifest({ scripts: { test: "node --test notes.test.js" } }),
      "api/title.txt": "Seeded",
      "api/notes.test.js": `const fs = require("fs");
        require("node:test").test("empties the notes", () => {
          fs.writeFileSync(process.env.HOME + "/cart", "tested");
          require("assert").equal(require("./sql.js")("DELETE FROM notes RETURNING title"), fs.readFileSync("title.txt", "utf8").trim());
        });`,
    },
    { project: WHOLE_APP_SETTINGS },
  );
  await session.preview("/add", 4100);
  await session.ask('Change "New note" to "Add a note"');
  expect(await background(session)).toMatchObject([{ name: "Tests (api)", folder: "api", status: "passed" }]);
  expect(await session.preview("/notes", 4100)).toBe("Seeded\nAdded");
  expect(await session.running("../cache/home/cart")).toBeUndefined();

  model.script(run("echo Other > api/title.txt"), say("Done."), say("Done."));
  await session.ask("Expect another title");
  expect(await background(session)).toMatchObject([
    { status: "failed", note: "the test “empties the notes” does not pass" },
  ]);
});

test("a failure that does not happen again is not blamed, and a check that lacks something says so", SLOW, async () => {
  const checks = [
    {
      name: "Flaky",
      command: 'grep -q "Buy now" page.html || test -e $HOME/ran || { touch $HOME/ran; echo Error; false; }',
    },
    { name: "Tool", command: "rubocop" },
    { name: "Service", command: `node -e 'require("net").connect(27017, "127.0.0.1")'` },
  ];
  const session = await sessionOf(SHOP, { project: { checks } });
  await session.ask('Change "Buy now" to "Order"');
  expect(await background(session)).toMatchObject([
    { status: "passed" },
    { status: "not_run", note: "rubocop is not installed here" },
    { status: "not_run", note: "it cannot reach 127.0.0.1:27017 from here" },
  ]);
  expect(await session.running("../trial/cache/home/ran")).toBe("");
});

test.each([
  [
    { "check-types": "tsc", lint: "eslint .", test: "vitest", "test:e2e": "playwright test", build: "vite build" },
    "check-types lint test build",
  ],
  [{ check: "svelte-check", test: "playwright test", "test:unit": "vitest" }, "check test:unit"],
  [{ check: "biome check", test: 'echo "Error: no test specified" && exit 1' }, ""],
  [{ test: "jest --watch", build: "next build && npm run deploy" }, ""],
  [{ test: "react-scripts test --watchAll=false" }, "test"],
])("among %j the checks are “%s”", (scripts, expected) => {
  const found = checksIn({ "": { scripts: { start: "node server.js", ...scripts }, dependencies: { express: "5" } } });
  expect(found.map(({ command }) => command.replace("yarn run ", "")).join(" ")).toBe(expected);
});

test("a failure says so when the base's run did not get to its end", async () => {
  const outputs = {
    changed: { passed: false, lines: ["page.js:1:1 error unused"] },
    base: { passed: false, lines: [], abortReason: "it took too long" },
  };
  const app = { server: { settled() {}, state: {} }, filesAt: (tree) => ({ treeId: () => tree }) };
  const checks = new ProjectChecks({ app, trial: { use: async (tree) => outputs[tree] }, baseCommit: () => "base" });
  expect(await checks.judge("changed", { name: "Lint", command: "lint" }, {})).toMatchObject({
    status: "failed",
    note: "a problem in page.js; it may have failed before too, but could not be compared, as it took too long",
  });
});

describe("of two failed runs", () => {
  const compare = (before, after) => newFailure({ before: before.split("\n"), after: after.split("\n") })?.note;
  const typeError = (line) => `src/a.ts(${line},3): error TS2322: Type 'string' is not assignable.`;
  const lintError = (file, line) => `/workspace/src/${file}\n  ${line}:7  error  'x' is never used  no-unused-vars\n`;

  test.each([
    [
      "a type error has only moved",
      `${typeError(4)}\n${typeError(9)}\nFound 2 errors.`,
      `${typeError(5)}\nFound 1 error.`,
      undefined,
    ],
    ["a column before the word is no count", typeError(4), "notes.md:3:12 error No heading", "a problem in notes.md"],
    ["a second one like it is new", typeError(4), `${typeError(4)}\n${typeError(8)}`, "a problem in a.ts"],
    [
      "the same rule in another file is new",
      `${lintError("a.ts", 1)}✖ 1 problem`,
      `${lintError("b.ts", 1)}✖ 1 problem`,
      "a problem in b.ts",
    ],
    [
      "timings differ",
      " FAIL  a.test.ts > adds\nError: took 12ms\n Tests  1 failed | 2 passed",
      " FAIL  a.test.ts > adds\nError: took 31ms\n Tests  1 failed | 3 passed",
      undefined,
    ],
    [
      "Vitest names another test",
      " FAIL  a.test.ts > case 1",
      " FAIL  a.test.ts > case 1\n FAIL  a.test.ts > case 2",
      "the test “case 2” does not pass",
    ],
    [
      "Jest names two more",
      "  ● Cart › adds",
      "  ● Cart › adds\n  ● Cart › sums\n  ● Cart › empties\n  ● Cart › sums",
      "2 tests do not pass, such as “sums”",
    ],
    [
      "a test file no longer loads",
      " FAIL  a.test.ts > adds",
      " FAIL  b.test.ts [ b.test.ts ]\n FAIL  a.test.ts > adds",
      "the test “b.test.ts” does not pass",
    ],
  ])("%s", (_name, before, after, note) => expect(compare(before, after)).toBe(note));
});
