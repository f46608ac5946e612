import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { execa } from "execa";
import { afterAll, expect, test } from "vitest";
import { explainFailure } from "../../sandbox-host/app/explain-failure.ts";
import { judgeStoppedServer } from "../../sandbox-host/check/judge.ts";
import { describeFault } from "../../sandbox-host/check/wording.ts";

const folder = await mkdtemp(join(tmpdir(), "reshape-test-"));
afterAll(() => rm(folder, { recursive: true }));

const explain = (log, stage = "start") => explainFailure(stage, log.split("\n").filter(Boolean));
const BROKEN = "const name = 1;\nconst port = ;\n";
const TSC = [resolve("node_modules/typescript/bin/tsc"), "--noEmit"];

test.for([
  ["a.cjs", BROKEN, [], "Unexpected token ';'"],
  ["a.mjs", BROKEN, [], "Unexpected token ';'"],
  ["a.mts", BROKEN, [], "Expression expected"],
  ["b.ts", BROKEN, TSC, "Expression expected"],
  ["c.cjs", '\nconst MISSING_KEY = "required', [], "Invalid or unexpected token"],
])("the syntax error in %s is named with its line", async ([name, text, tool, message]) => {
  await writeFile(join(folder, name), text);
  const { all } = await execa(process.execPath, [...tool, name], {
    cwd: folder,
    all: true,
    reject: false,
    extendEnv: false,
  });
  expect(explain(all.replace(/(\/[\w.-]+)*\/reshape-test-\w+/g, "/workspace")).message).toBe(
    `The app stopped: it has a syntax error in ${name}, line 2: “${message}”.`,
  );
});

test.for([
  [
    'Error: Transform failed with 1 error:\n/workspace/api/a.ts:2:13: ERROR: Unexpected ";"\n    at failure (main.js:1:1)',
    'it has a syntax error in api/a.ts, line 2: “Unexpected ";"”.',
  ],
  [
    "  File \"/workspace/app.py\", line 4\n    if x\n        ^\nSyntaxError: expected ':'",
    "it has a syntax error in app.py, line 4: “expected ':'”.",
  ],
  [
    "<anonymous_script>:1\n{a\n ^\nSyntaxError: Expected property name\n    at JSON.parse (<anonymous>)",
    "it reported “SyntaxError: Expected property name”.",
  ],
  [
    "Error: connect ECONNREFUSED 127.0.0.1:6379\n    at connect (a.js:1:1)\nTypeError: a is not a function",
    "it reported “TypeError: a is not a function”.",
  ],
  [
    "ModuleNotFoundError: No module named 'psycopg'\nUsage: flask [OPTIONS]\nTry 'flask --help' for help.\nError: No such command 'db'.",
    "it needs psycopg, which is missing.",
  ],
])("%j is explained", ([log, reason]) => expect(explain(log).message).toBe(`The app stopped: ${reason}`));

test.for([
  ["TypeError: a is not a function\n    at a.js:1:1", false],
  ["Error: could not reach stats.example\n    at a.js:1:1\nTypeError: a is not a function", false],
  ["Error: could not reach stats.example\n    at a.js:1:1\nThe plan is not valid", false],
  ["Error: could not reach db.stats.example", false],
  ["TypeError: fetch failed\n  [cause]: Error: connect ECONNREFUSED 127.0.0.1:4000", false],
  ["Error: could not reach stats.example\n    at a.js:1:1\nNode.js v24.0.0\nnpm error code 1", true],
  ["Error: No checksum at https://stats.example/a - 403 Forbidden\nSet SKIP_CHECKSUM if it is missing", true],
  ["curl: (56) CONNECT tunnel failed, response 403", true],
])("after a host was blocked, %j is put down to it: %s", ([log, isCause]) => {
  const { message, failure } = explain(`Blocked: stats.example\n${log}`);
  expect(message.includes("tried to reach stats.example")).toBe(isCause);
  if (isCause) expect(failure.fix_request).toContain(log.split("\n")[0]);
});

test("an install is put down to the blocked host that it failed for, and to no other", () => {
  const blocked = "Blocked: stats.example\nnpm warn could not reach stats.example\nBlocked: files.example\n";
  expect(explain(`${blocked}npm error 403 Forbidden - GET https://files.example/a.tgz`, "install").message).toMatch(
    /it tried to reach files\.example, which/,
  );
  expect(explain(`${blocked}npm error No matching version found for a@9.`, "install").message).toMatch(/as a@9/);
});

test("a blocked host hides no missing variable, and Codex gets the log whatever the cause", () => {
  const log = ["Blocked: stats.example", "Error: SHOP_NAME is required"];
  const { message, failure } = explainFailure("start", log);
  expect(failure.variables).toEqual(["SHOP_NAME"]);
  const { faults } = judgeStoppedServer({ error: message, failure }, log, true, "/", false);
  expect(faults[0].message).toContain("> Error: SHOP_NAME is required");
});

test.for([
  ["/workspace/src/A.jsx:3:9\n/workspace/src/A.jsx: Unexpected token (3:9)", "“Unexpected token” in src/A.jsx, line 3"],
  [
    '/workspace/src/A.jsx:1:18\nFailed to resolve import "./b".',
    '“Failed to resolve import "./b"” in src/A.jsx, line 1',
  ],
  ["ERROR in ./src/a.js 4:2\nModule parse failed", "“Module parse failed” in src/a.js, line 4"],
  ["Module not found: Can't resolve './b'", "“Module not found: Can't resolve './b'”"],
])("a compiler's %j is given as its error and place", ([message, reason]) => {
  expect(describeFault({ kind: "compile_error", message, path: "/" }, () => "the page")).toBe(
    `The page could not be built: ${reason}.`,
  );
});
