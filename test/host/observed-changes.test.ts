import { afterAll, expect, test } from "vitest";
import { findBrowser } from "../../sandbox-host/check/browser/find-browser.ts";
import { addFile, run, say } from "../support/model-service.ts";
import { SLOW } from "../support/suites.ts";
import { startInProcessHost } from "./in-process.ts";

const { model, sessionOf, close } = await startInProcessHost();
const browserPath = await findBrowser();
afterAll(close);

/** Codex writes these files, and does not repair them. */
function write(session, files) {
  model.script(...Object.entries(files).map(([path, text]) => addFile(path, text)), say("Done."), say("I cannot."));
  return session.ask("Do it");
}

const serving = (answer, port = "process.env.PORT") =>
  `require("http").createServer((request, response) => response.setHeader("content-type", "text/html").end(${answer})).listen(${port});`;

test.for(["AgentsPage.js", "src/routes/tests/page.js", "billing.spec.js"])(
  "a crash in %s is caught from another page",
  SLOW,
  async (path) => {
    const files = {
      "index.html": '<h1>Home</h1><a href="other.html">Other</a>',
      "other.html": `<h1>Other</h1><script src="${path}"></script>`,
      [path]: 'document.title = "Other";',
    };
    const session = await sessionOf(files, { browserPath });
    expect(await write(session, { [path]: "document.title = missing.title;" })).toMatchObject({
      kind: "set_aside",
      verdict: { note: expect.stringContaining("/other.html crashed") },
    });
  },
);

test("documents and tests need no evidence, unless the app is seen to load them", async () => {
  const script = (text) => `function later() { return ${text}; }`;
  const session = await sessionOf(
    {
      "index.html": `<h1>Home</h1><script type="module">import(["/quiz", "spec", "js"].join("."))</script>`,
      "quiz.spec.js": script("1"),
      "test/sum.test.js": script("1"),
    },
    { browserPath },
  );
  const { verdict } = await write(session, { "README.md": "How to run it", "test/sum.test.js": script("sum(1)") });
  expect(verdict).toMatchObject({ status: "passed", shown: "Opened the home page: no errors." });
  expect((await write(session, { "quiz.spec.js": script("missing.title") })).verdict).toMatchObject({
    status: "partial",
    note: expect.stringContaining("The changed code in quiz.spec.js never ran."),
  });
});

test("deleting a file that another page still loads is not green", SLOW, async () => {
  const files = {
    "index.html": "<h1>Home</h1>",
    "other.html": '<script src="menu.js"></script>',
    "menu.js": "",
    "old.js": "",
  };
  const session = await sessionOf(files, { browserPath });
  model.script(run("rm menu.js old.js"), say("Done."));
  expect((await session.ask("Tidy up")).verdict).toMatchObject({
    status: "partial",
    note: expect.stringContaining("The app still refers to menu.js, which the change deleted."),
  });
});

test("an ignored file is reported if a page loads it, though its folder has a tool's name", SLOW, async () => {
  const session = await sessionOf({ "index.html": "<h1>Home</h1>", ".gitignore": "coverage" });
  await write(session, {
    "plans.html": '<script src="coverage/plans.js"></script>',
    "coverage/plans.js": "show();",
    "coverage/lcov.info": "TN:",
  });
  expect(model.calls.at(-1).text).toMatch(/The files: \[\\"coverage\/plans\.js\\"\]/);
});

test("words on the page prove neither Ruby nor a second string", SLOW, async () => {
  const server = (one, two) =>
    `const routes = { "/": () => ${one}, "/never": () => ${two} };\n${serving("routes[request.url]?.()")}`;
  const session = await sessionOf({ "server.js": server('"Old"', '"*"') }, { browserPath });
  expect((await write(session, { "server.js": server('"Customers"', '"customer_id"') })).verdict).toMatchObject({
    status: "partial",
    note: expect.stringContaining("Part of the changed code in server.js never ran."),
  });
  expect((await write(session, { "report.rb": 'title = rows["Customers"] / 0' })).verdict).toMatchObject({
    status: "partial",
    note: expect.stringContaining(
      "The check measures only JavaScript, TypeScript and Python, so it cannot see whether the changed code in report.rb ran.",
    ),
  });
});

test("a back end restarts for whatever it loads, and its syntax error is named", SLOW, async () => {
  const processes = [{ name: "api", folder: "server", command: "node index.js", listens: true }];
  const session = await sessionOf(
    {
      "index.html": "<h1>Home</h1>",
      "shared/plans.js": 'module.exports = require("./seats.js");',
      "shared/seats.js": 'module.exports = "one seat";',
      "server/routes/licenses.js": 'module.exports = "Old";',
      "server/index.js": serving('require("./routes/licenses") + ", " + require("../shared/plans")', 4100),
    },
    { project: { root: "", recipe: { services: [], setup: [], processes } } },
  );
  expect(await session.preview("/", 4100)).toBe("Old, one seat");
  await write(session, { "server/routes/licenses.js": 'module.exports = "New";' });
  expect(await session.preview("/", 4100)).toBe("New, one seat");
  await write(session, { "shared/seats.js": 'module.exports = "two seats";' });
  expect(await session.preview("/", 4100)).toBe("New, two seats");
  expect((await write(session, { "server/index.js": "\nconst port = ;" })).verdict.note).toBe(
    "The app's “api” stopped: it has a syntax error in server/index.js, line 2: “Unexpected token ';'”.",
  );
});

test("a page's syntax error is named with its place", SLOW, async () => {
  const session = await sessionOf(undefined, { browserPath });
  const { verdict } = await write(session, { "src/App.tsx": "\nexport const App = () => <h1>{1 +}</h1>;" });
  expect(verdict.note).toBe("The home page could not be built: “Unexpected token” in src/App.tsx, line 2.");
  const plain = { "src/App.tsx": 'export { App } from "./plain.js";', "src/plain.js": "\nexport const App = ;" };
  expect((await write(session, plain)).verdict.note).toMatch(/“Unexpected token.*” in src\/plain\.js, line 2\.$/);
});

test("a blocked host is blamed only for the crash that it caused, and Codex gets the log", SLOW, async () => {
  const session = await sessionOf({ "server.js": serving('"Home"') });
  const call = 'fetch("https://metrics.invalid/")';
  const unrelated = await write(session, { "server.js": `${call}.catch(() => null.port);` });
  expect(unrelated.verdict.note).toMatch(/^The app stopped: it reported “TypeError: Cannot read/);
  const caused = await write(session, { "server.js": `${call};` });
  expect(caused.verdict.note).toBe("The app stopped: it tried to reach metrics.invalid, which is blocked here.");
  expect(model.calls.at(-1).text).toContain("TypeError: fetch failed");
});
