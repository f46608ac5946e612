// @module-tag slow
import { afterAll, expect, test } from "vitest";
import { findBrowser } from "../../sandbox-host/check/browser/find-browser.ts";
import { isMisspelling } from "../../sandbox-host/check/flaws.ts";
import { BOARD_APP } from "../support/board-app.ts";
import { addTest, say } from "../support/model-service.ts";
import { startInProcessHost } from "./in-process.ts";
import { sharedView, stepOn } from "./views.ts";

const { model, sessionOf, close } = await startInProcessHost();
const browserPath = await findBrowser();
afterAll(close);

/** Codex makes the edits, with no test unless `more` has one, and mends nothing. */
async function verdictOf(session, edits, more = [], request = {}) {
  model.script(await session.editing(...edits), ...more, say("Done."), say("I cannot."));
  return (await session.ask("Do it", request)).verdict;
}
const inHeader = (markup) => ["page.html", "</h1>", `</h1>${markup}`];

test("faults that throw nothing are set aside without any test", async () => {
  const session = await sessionOf(BOARD_APP, { browserPath });
  const faults = [
    [["page.html", 'name="title"', 'name="fullTitle"'], "could no longer save", "POST /api/posts answered 400"],
    [["app.js", '"/api/posts", {', '"/api/post", {'], "could no longer save", "POST /api/post answered 404"],
    [["server.js", "= JSON.parse;", '= require("querystring").parse;'], "could no longer save", "answered 400"],
    [["app.js", "posts.length", "posts.size * 1"], "showed a broken value", "Posts: NaN"],
    [["app.js", "post.title", "post.name"], "showed a broken value", "undefined"],
    [["app.js", "post.title", "post"], "showed a broken value", "[object Object]"],
    [inHeader('<img src="/logo.png" alt="Logo">'), "has a picture that does not load", "/logo.png"],
    [inHeader('<a href="/pricing">Pricing</a>'), "has a link that leads nowhere", "/pricing"],
    [inHeader("<button>Export</button>"), "has a button that does nothing", "Export"],
    [
      ["style.css", "h1 {", "header { position: fixed; inset: 0 0 auto; background: #fff; }\nh1 {"],
      "has a bar that covers a control",
      "Title",
    ],
    [
      ["style.css", "h1 {", "@media (width < 500px) { header { position: fixed; inset: 0 0 auto; } }\nh1 {"],
      "has a bar that covers a control",
      "375 px",
    ],
  ];
  for (const [edit, summary, note] of faults)
    expect.soft(await verdictOf(session, [edit]), edit[2]).toMatchObject({
      status: "broken",
      summary: `The home page ${summary}.`,
      note: expect.stringContaining(note),
    });
});

test("looks are green where they show, and amber where they do not, or make the page harder to use", async () => {
  const session = await sessionOf(BOARD_APP, { browserPath, CHECK_PICTURES: true });
  const changes = [
    [["style.css", "#222", "#036"], "passed", "It shows on the home page"],
    [inHeader("<p>NaN means not a number</p>"), "passed", "It shows on the home page"],
    [["style.css", "h1 {", "h1:hover { color: #000; }\nh1 {"], "passed", "It shows on the home page"],
    [["style.css", ".post {", ".psot { color: #900; }\n.post {"], "partial", "The new style applied to nothing"],
    [["style.css", ".post {", "body { color: #000; }\n.post {"], "partial", "Nothing looks different"],
    [["app.js", 'class="post"', 'class="pots"'], "broken", "its name is misspelt"],
    [["page.html", "<ul>", '<ul class="posts">'], "partial", "Nothing looks different"],
    [["app.js", 'class="post"', 'class="entry"'], "partial", "uses a style that does not exist"],
    [["style.css", "#036", "#eee"], "partial", "harder for some people"],
    [["style.css", ".post {", "form { width: 900px; border: solid; }\n.post {"], "partial", "too wide for a phone"],
    [["style.css", "border: solid", "border: dashed"], "passed", "It shows on the home page"],
  ];
  for (const [edit, status, summary] of changes)
    expect
      .soft(await verdictOf(session, [edit]), edit[2])
      .toMatchObject({ status, summary: expect.stringContaining(summary) });
});

test("a refusal that a test expects is no fault, and a form gets the user's own last input", async () => {
  const session = await sessionOf(BOARD_APP, { browserPath });
  const rule = ["server.js", "!post.title", "!/^[A-Z]+-\\d+$/.test(post.title)"];
  const refused = addTest("A title must be a code", [
    ...[
      { type: "Title", text: "Zebra" },
      { click: "Post", refused: true },
    ],
    ...[{ reload: true }, { expect_not: "Zebra" }],
  ]);
  const view = { ...sharedView(), recent: [stepOn("Title", { action: "fill", value: "AB-12" })] };
  session.workspace.preview.views.add(view, undefined);
  const id = session.versions.length;
  expect(await verdictOf(session, [rule], [refused])).toMatchObject({
    status: "partial",
    summary: "Saving was only ever seen to be refused.",
  });
  await session.goBack("restore", id);
  session.tests = [];
  expect((await verdictOf(session, [rule], [refused], { viewId: view.id })).status).toBe("passed");
  expect(model.calls[0].text).toContain("typed in Title (“AB-12”)");
});

test("a single-page app's new link is compared with a page that cannot exist", async () => {
  const server = BOARD_APP["server.js"].replace('send(404, "Nothing here")', 'send(200, fs.readFileSync("page.html"))');
  const router = `if (location.pathname !== "/") document.body.textContent = location.pathname === "/help" ? "Help" : "No such page";\nelse load();\n`;
  const files = { ...BOARD_APP, "server.js": server, "app.js": BOARD_APP["app.js"].replace(/load\(\);\n$/, router) };
  const session = await sessionOf(files, { browserPath });
  expect((await verdictOf(session, [inHeader('<a href="/hlep">Help</a>')])).summary).toContain(
    "a link that leads nowhere",
  );
  const leads = addTest("Help opens", [{ click: "Help" }, { expect_path: "/help" }]);
  expect((await verdictOf(session, [inHeader('<a href="/help">Help</a>')], [leads])).status).toBe("passed");
});

test("the picture is of the page that shows the change, and a clock is no change", async () => {
  const clock = '<p style="margin-top: 400px"><script>document.write(new Date().toLocaleTimeString())</script></p>';
  const files = {
    "index.html": '<h1>Home</h1><a href="/about.html">About</a>',
    "about.html": `<h1>Our story</h1>${clock}`,
  };
  const session = await sessionOf(files, { browserPath, CHECK_PICTURES: true });
  const { verdict, pictures } = await session.ask('Change "Our story" to "Who we are"');
  expect(verdict.summary).toBe("It shows on the about page, and nothing else broke.");
  expect(pictures).toMatchObject([{ path: "/about.html", before: expect.any(String), regions: [{ y: 0 }] }]);
});

test("a class is misspelt by a slip of one letter, and not by being another word or size", () => {
  const slips = ["bagde", "badges", "bdge", "Badge"];
  expect(slips.filter((name) => !isMisspelling(name, "badge"))).toEqual([]);
  const others = { cart: "card", "col-12": "col-1", "btn-xs": "btn-sm", tables: "tab", "row-s": "rows" };
  expect(Object.keys(others).filter((name) => isMisspelling(name, others[name]))).toEqual([]);
});
