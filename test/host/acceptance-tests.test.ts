// @module-tag slow
import { afterAll, expect, test } from "vitest";
import { findBrowser } from "../../sandbox-host/check/browser/find-browser.ts";
import { reworded } from "../../sandbox-host/check/tests/reword.ts";
import { SCENARIOS } from "../../worker/protocol/api/demos.ts";
import { BOARD_APP, BOARD_USERS } from "../support/board-app.ts";
import { addFile, addTest, say, toolOutputIn } from "../support/model-service.ts";
import { startInProcessHost } from "./in-process.ts";

const { model, sessionOf, close } = await startInProcessHost();
const browserPath = await findBrowser();
afterAll(close);

async function board(settings = {}) {
  const session = await sessionOf(BOARD_APP, { browserPath, ...settings });
  session.testUsers = BOARD_USERS;
  return session;
}
const outputs = () => model.calls.slice(1).map(toolOutputIn);
const posting = (title) => [{ go_to: "/" }, { type: "Title", text: title }, { click: "Post" }];

const SHOUT = ["server.js", "{ ...post, user }", "{ title: post.title.toUpperCase() + '!', user }"];
const SHOUTS = addTest("A post ends in a shout", [...posting("Zebra"), { reload: true }, { expect: "ZEBRA!" }]);

test("logic is green only with a test that fails before, which then guards it until it is replaced", async () => {
  const session = await board({ CHECK_PICTURES: true });
  model.script(
    await session.editing(SHOUT),
    addTest("Weak", [...posting("Zebra"), { reload: true }, { expect: "Board" }]),
    addTest("Unread", [...posting("Zebra"), { expect: "ZEBRA!" }]),
    say("Done."),
    SHOUTS,
    say("Posts shout now."),
  );
  const { verdict, pictures, summary } = await session.ask("Make posts shout");
  expect(outputs().slice(1, 3)).toEqual(
    [/hold without your change too/, /Not kept.*reload/].map((pattern) => expect.stringMatching(pattern)),
  );
  expect(model.calls[4].text).toContain("Add a test that expects what is new");
  expect([summary, verdict]).toMatchObject([
    "Posts shout now.",
    {
      status: "passed",
      summary: "A test shows that it works, and nothing else broke.",
      repairs: 0,
      tests: [
        { title: "Weak", status: "passed", failed_before: false },
        { title: "A post ends in a shout", status: "passed", failed_before: true },
      ],
    },
  ]);
  expect(verdict.tests[1].steps).toMatchObject(
    ["Open the home page", "Type “Zebra” in Title", "Click “Post”", "Reload the page", "“ZEBRA!” shows"].map(
      (text) => ({
        text,
        picture: expect.any(String),
      }),
    ),
  );
  expect(pictures).toMatchObject([{ before: expect.any(String), regions: [{}] }]);
  expect(await session.running("posts.json")).toBeUndefined();
  expect(session.events.find(({ type }) => type === "browser_view").image).toMatch(/^data:image\/webp/);

  const ask = await session.editing(["server.js", "'!'", "'?'"]);
  model.script(ask, say("Done."), say("I cannot."));
  expect(await session.ask("Tidy up")).toMatchObject({
    kind: "set_aside",
    verdict: {
      summary: "The test “A post ends in a shout” failed.",
      note: expect.stringContaining("“ZEBRA!” shows: it does not show"),
    },
  });

  const asks = [...posting("Zebra"), { reload: true }, { expect: "ZEBRA?" }];
  model.script(ask, addTest("A post asks", asks, { replaces: ["A post ends in a shout"] }), say("Done."));
  expect(await session.ask("Make them ask")).toMatchObject({
    verdict: {
      status: "passed",
      tests: [{ is_new: true }, { title: "Weak", is_new: false, status: "passed", steps: [] }],
    },
    notes: ["The earlier test “A post ends in a shout” no longer fits, and is replaced by “A post asks”."],
  });
  expect(session.tests.map(({ title }) => title)).toEqual(["Weak", "A post asks"]);
});

test("with no test it is amber, and a recorded one makes it green, follows new words and blames nothing once stale", async () => {
  const session = await board();
  model.script(await session.editing(SHOUT), say("Done."));
  const { verdict, id } = await session.ask("Make posts shout");
  expect(verdict).toMatchObject({
    status: "partial",
    summary: "No test shows that it does what you asked.",
    remedy: "Try what you asked for on the home page.",
    try_at: "/",
  });
  expect(model.calls).toHaveLength(3);

  const record = (steps) =>
    session.workspace.recordTest({ title: "Posting", steps, visitor: "" }, AbortSignal.timeout(60_000));
  await expect(record([{ go_to: "/" }, { expect: "Zebra" }])).rejects.toThrow("It stopped at ““Zebra” shows”");
  const fresh = await record([...posting("Welcome"), { expect: "Welcome" }]);
  expect(fresh.steps.slice(-2)).toEqual([{ reload: true }, { expect: "Welcome (test)" }]);
  session.tests.push({ ...(await record([...posting("42"), { reload: true }, { expect: "42!" }])), version_id: id });
  expect((await session.goBack("check", id)).verdict.status).toBe("passed");

  model.script(await session.editing(["page.html", ">Post<", ">Send<"]), say("Done."));
  expect(await session.ask("Rename it")).toMatchObject({
    verdict: { status: "passed" },
    notes: ["The test “Posting” now uses the new words."],
  });
  expect(session.tests).toMatchObject([{ steps: expect.arrayContaining([{ click: "Send" }]) }]);

  session.tests[0].steps.push({ expect: "Long gone" });
  model.script(await session.editing(["style.css", "#222", "#223"]), say("Done."));
  expect((await session.ask("Darken it")).verdict).toMatchObject({
    status: "passed",
    tests: [{ status: "not_run", note: "it fails without this change too" }],
  });
});

test("an undo is kept though tests fail, and each of those is named", async () => {
  const session = await board();
  model.script(await session.editing(SHOUT), say("Done."));
  const { id } = await session.ask("Make posts shout");
  for (const title of ["1", "2"]) {
    const steps = [...posting(title), { reload: true }, { expect: `${title}!` }];
    session.tests.push(await session.workspace.recordTest({ title, steps, visitor: "" }, AbortSignal.timeout(60_000)));
  }
  expect(await session.goBack("undo", id)).toMatchObject({
    kind: "changed",
    verdict: { status: "partial", tests: [{ status: "failed" }, { status: "failed" }] },
  });
});

test("a rule's test gives way to no weaker one unseen, and an undo may bring the rule back", async () => {
  const session = await board();
  const rule = '  if (user !== "Ana") return send(403, "Not yours");\n';
  const title = "Ben cannot post";
  const keptOut = { request: "/api/posts", method: "POST", json: { title: "Mine" }, status: 403 };
  const asBen = (step, more) => addTest(title, [{ go_to: "/" }, step], { as: "Ben", ...more });
  const anaPosts = addTest("Ana posts", [...posting("Zebra"), { reload: true }, { expect: "Zebra" }], { as: "Ana" });
  const guard = await session.editing(["server.js", "  if (!post.title)", `${rule}  if (!post.title)`]);
  model.script(guard, asBen(keptOut), anaPosts, say("Done."));
  expect((await session.ask("Keep Ben out")).verdict.status).toBe("passed");
  const { tests } = session;

  const careless = await session.editing(["server.js", rule, ""], ["app.js", "posts.length", "posts.length + '!'"]);
  model.script(careless, asBen({ expect: "Board" }, { replaces: title }), say("Done."), say("I cannot."));
  expect(await session.ask("Cheer the count")).toMatchObject({
    kind: "set_aside",
    verdict: { summary: "The test “Ben cannot post” failed." },
  });

  model.script(careless, asBen({ expect: "Posts: 1!" }, { replaces: title }), say("Done."));
  const { verdict, id } = await session.ask("Cheer the count");
  expect(verdict).toMatchObject({
    status: "partial",
    summary: "A rule that kept someone out is no longer tested.",
    note: expect.stringContaining("/api/posts"),
  });

  session.tests = tests;
  const undone = await session.goBack("undo", id);
  expect(undone).toMatchObject({ kind: "changed", verdict: { tests: [{ status: "passed" }, { status: "passed" }] } });
  expect(await session.running("server.js")).toContain(rule);
});

test("a test follows a label that changes inside a string of markup", () => {
  const page = (label) => `<h2>New expense</h2>\n<button class="main">${label}</button>`;
  const steps = [{ expect: "New expense" }, { click: "Add expense" }];
  expect(reworded({ steps }, [[page("Add expense"), page("Submit claim")]]).steps).toEqual([
    { expect: "New expense" },
    { click: "Submit claim" },
  ]);
});

test("a private draft must be tried as someone else, and is set aside if they see it", async () => {
  const session = await board();
  const box = ["page.html", "<button>", '<label><input type="checkbox" name="draft"> Draft</label><button>'];
  const mark = ["app.js", "+ post.title +", '+ post.title + (post.draft ? " (draft)" : "") +'];
  const hide = [
    "server.js",
    "JSON.stringify(read())",
    "JSON.stringify(read().filter((post) => !post.draft || post.user === user))",
  ];
  const drafting = [
    { go_to: "/" },
    { type: "Title", text: "Plan" },
    { click: "Draft" },
    { click: "Post" },
    { reload: true },
    { expect: "Plan (draft)" },
  ];
  const own = addTest("Ana finds her draft", drafting, { as: "ana" });
  const others = addTest(
    "Ben does not",
    [...drafting, { switch_to: "Ben" }, { expect: "Welcome" }, { expect_not: "Plan" }],
    { as: "Ana" },
  );

  model.script(await session.editing(box, mark), own, say("Done."), others, say("Done."), say("I cannot."));
  expect(await session.ask("Add private drafts")).toMatchObject({
    kind: "set_aside",
    verdict: { tests: [{ status: "passed" }, { status: "failed", note: "it shows" }] },
  });
  expect(model.calls[3].text).toContain("add a test as someone who may not");

  const hideInPage = [
    "app.js",
    "posts.map(",
    "posts.filter((post) => !post.draft || document.cookie.includes(post.user)).map(",
  ];
  model.script(await session.editing(box, mark, hideInPage), others, say("Done."), say("I cannot."));
  expect(await session.ask("Add private drafts")).toMatchObject({
    kind: "set_aside",
    verdict: { tests: [{ note: "the page hides it, but GET /api/posts still sends it to this user" }] },
  });

  model.script(await session.editing(box, mark, hide), others, say("Done."));
  const { verdict } = await session.ask("Add private drafts");
  expect([verdict.status, verdict.tests[0].steps[6].text]).toEqual(["passed", "Go on as Ben"]);

  model.script(await session.editing(["app.js", " (draft)", " (draft), for you alone"]), say("Done."));
  expect((await session.ask("Explain it")).verdict.summary).toBe(
    "It shows in the test “Ben does not”, and nothing else broke.",
  );
});

test("every kind of step acts, and every kind of expectation can fail", async () => {
  const session = await board();
  const page = `<!doctype html><html lang="en"><title>All</title><h1>All</h1>
<label>Size <select onchange="note(this.value)"><option>S</option><option value="l">Large</option></select></label>
<p><span onmouseover="note('hovered')">Help</span> <span draggable="true">Card</span></p>
<p ondragover="event.preventDefault()" ondrop="note('dropped')">Done pile</p>
<label>Photo <input type="file" onchange="createImageBitmap(this.files[0]).then(({ width }) => note(width + ' wide'))"></label>
<a download="a.csv" href="data:text/csv,name,age">Export</a>
<table><tr><td><form>Ada</form><td><input type="checkbox" onclick="note('ticked')"><button onclick="note(confirm('Sure?') ? 'Ada gone' : 'Ada stays')">Delete</button>
<tr><td>Bob<td><button onclick="note('Bob is ' + prompt('Age?'))">Delete</button></table>
<input placeholder="Search" onkeydown="if (event.key === 'Enter') setTimeout(() => { note('found'); location.hash = '/7'; }, 900)">
<ul></ul><script>function note(text) { document.querySelector("ul").innerHTML += "<li>noted " + text; }</script>`;
  const acts = [
    ...[{ go_to: "/" }, { choose: "Size", option: "Large" }, { expect_value: "Size", is: "Large" }, { hover: "Help" }],
    ...[{ drag: "Card", to: "Done pile" }, { upload: "Photo", name: "me.png" }, { expect: "256 wide" }],
    ...[
      { download: "Export", contains: "name,age" },
      { click: "", role: "checkbox", within: "Ada" },
      { expect: "ticked" },
      { click: "Delete", answer: false },
      { expect: "Sure?" },
    ],
    ...[{ click: "Delete", within: "Bob", answer: "40" }, { press: "Enter", on: "Search" }, { wait: 1 }],
    { expect_order: ["noted l", "noted hovered", "noted dropped", "Ada stays", "Bob is 40", "found"] },
    ...[{ expect_count: "Delete", role: "button", is: 2 }, { expect_path: "/#/*" }],
    ...[
      { expect_style: "All", property: "font-weight", is: "700" },
      { request: "/api/posts", status: 200, contains: "Welcome" },
    ],
    { request: "/api/posts", method: "POST", json: {}, status: 400 },
  ];
  const wrong = [
    [{ expect_value: "Size", is: "Large" }, 'it is "S"'],
    [{ expect_not: "Delete", within: "Cy" }, "“Cy” is not on the page"],
    [{ expect_count: "Delete", is: 1 }, "it shows 2 times"],
    [{ expect_order: ["Bob", "Ada"] }, "the order is another"],
    [{ expect_path: "/other" }, "the address is /"],
    [{ expect_style: "All", property: "color", is: "red" }, "it is rgb(0, 0, 0)"],
    [{ download: "Export", contains: "email" }, "it holds “name,age”"],
    [{ request: "/api/posts", status: 200, lacks: "Welcome" }, "it holds “Welcome”"],
    [{ request: "/api/none", status: 200 }, "it answered 404: “Nothing here”"],
  ];
  model.script(
    addFile("page.html", page),
    addTest("Nothing expected", [{ go_to: "/" }]),
    addTest("Code", [{ evaluate: "1" }]),
    ...wrong.map(([step]) => addTest("All", [step])),
    addTest("All", acts),
    say("Done."),
  );
  await session.ask("Show all");
  expect(outputs().slice(1, 13)).toEqual(
    [
      "must expect something",
      "none of the kinds of step",
      ...wrong.map(([, why]) => why),
      "Passed, and fails without",
    ].map((text) => expect.stringContaining(text)),
  );
});

test("a test that cannot save beside an outside system is never blamed", async () => {
  const session = await board({ project: { allowed_hosts: ["api.example.com"] } });
  model.script(await session.editing(SHOUT), SHOUTS, say("Done."));
  expect(await session.ask("Make posts shout")).toMatchObject({
    kind: "changed",
    verdict: { status: "partial", remedy: "Try it yourself: A post ends in a shout.", tests: [{ status: "not_run" }] },
  });
  expect(await session.inTwin("posts.json")).toBeUndefined();
});

test("each of the demo's suggestions is green by its own tests, on top of all the others", {
  timeout: 600_000,
}, async () => {
  const session = await sessionOf(undefined, { browserPath, template: "airbnb-clone" });
  for (const { name, prompt } of SCENARIOS) {
    const { verdict } = await session.ask(prompt, { task: { type: "scenario", name } });
    expect
      .soft(verdict, `${name}: ${verdict.note}`)
      .toMatchObject({ status: "passed", summary: expect.stringMatching(/tests? show/i) });
  }
});

test("a request step passes the app's guard against forgery, and code that ends a start counts as run", async () => {
  const session = await board();
  const guard = `if (!user || headers["x-csrf-token"] !== "dummy") return response.writeHead(302, { location: "/" }).end();
  const post = Object.fromEntries(new URLSearchParams(await require("stream/consumers").text(request)));`;
  const posts = (status) => ({ request: "/api/posts", method: "POST", form: { title: "Zebra" }, status });
  model.script(
    await session.editing(
      ["server.js", /const post = .*/.exec(BOARD_APP["server.js"])[0], guard],
      ["server.js", "listen(4567)", 'listen(4567, () => setImmediate(() => { console.log("Ready"); }))'],
      ["app.js", "JSON.stringify(Object.fromEntries(new FormData(form)))", "new URLSearchParams(new FormData(form))"],
      ["app.js", "body });", 'body, headers: { "x-csrf-token": "dummy" } });'],
      ["page.html", "<header>", '<meta name="csrf-token" content="dummy"><header>'],
    ),
    addTest("Members post", [posts(302), { switch_to: "Ana" }, posts(201), { reload: true }, { expect: "Zebra" }]),
    say("Done."),
  );
  expect((await session.ask("Members alone post")).verdict).toMatchObject({ status: "passed", note: undefined });
});
