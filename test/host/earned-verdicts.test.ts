import { afterAll, describe, expect, test } from "vitest";
import { findBrowser } from "../../sandbox-host/check/browser/find-browser.ts";
import { manifest } from "../support/archives.ts";
import { addFile, say } from "../support/model-service.ts";
import { SLOW } from "../support/suites.ts";
import { startInProcessHost } from "./in-process.ts";
import { sharedView, stepOn } from "./views.ts";

const { model, sessionOf, close } = await startInProcessHost();
const browserPath = await findBrowser();
afterAll(close);

/** A session with `change(file, from, to, view)`, which Codex makes and then does not repair. */
async function appOf(files, settings = {}, template?) {
  const session = await sessionOf(files, { browserPath, template, ...settings });
  function from(view) {
    if (view) session.workspace.preview.views.add(view, undefined);
    return { viewId: view?.id, pagePath: view?.path };
  }
  return {
    session,
    async change(path, before, after, view?) {
      const text = await session.running(path);
      expect(text).toContain(before);
      model.script(addFile(path, text.replace(before, after).trimEnd()), say("Done."), say("I cannot."));
      return session.ask("Do it", from(view));
    },
    checkAgain: (view?) => session.goBack("check", session.versions.length, from(view)),
  };
}

const NO_TEST = "No test shows that it does what you asked.";

const site = (body, script) => ({
  "index.html": `<!doctype html><h1>Shop</h1>\n${body}\n<script src="app.js"></script>`,
  "app.js": script,
});
const brokenBy = (note) => ({
  kind: "set_aside",
  verdict: { status: "broken", repairs: 0, note: expect.stringMatching(note) },
});

const serverOf = (routes) => ({
  "package.json": manifest({ scripts: { start: "node server.js" } }),
  "server.js": `const fs = require("fs");
const routes = {\n${routes}\n};
require("http").createServer(async (request, response) => {
  if (request.method !== "GET" || /delete/.test(request.url)) fs.appendFileSync("requests.log", request.url + "\\n");
  response.setHeader("content-type", "text/html");
  try { response.end(routes[request.url]?.() ?? "Nothing"); } catch { response.writeHead(500).end("Sorry"); }
}).listen(4567);`,
});

describe("where the user is", () => {
  const SIGNED_IN = `const token = localStorage.token;
    function showAccount() { document.querySelector("h1").textContent = "Hello " + sessionStorage.name.trim(); }
    if (token) showAccount();`;

  test("a crash behind a stored sign-in is caught, and the token reaches neither model nor verdict", async () => {
    const { change } = await appOf(site("", SIGNED_IN));
    const view = sharedView({ local: { token: "secret-token-123" }, session: { name: "Pat" } });
    const outcome = await change(
      "app.js",
      "sessionStorage.name.trim()",
      "sessionStorage.name.trim() + JSON.parse(token)",
      view,
    );
    expect(outcome).toMatchObject(brokenBy(/^The home page crashed: “SyntaxError.*\[hidden\]/));
    expect(JSON.stringify([outcome, model.calls])).not.toContain("secret-token");
  });

  test("code that never ran is said so, until it is checked again where it shows", async () => {
    const { session, change, checkAgain } = await appOf(site("", SIGNED_IN));
    expect((await change("app.js", "trim()", "toUpperCase()")).verdict).toMatchObject({
      status: "partial",
      note: expect.stringContaining("The changed code in app.js never ran."),
    });
    expect(model.calls.at(-1).text).toMatch(/These lines never ran.*app\.js:2 document/);
    const view = sharedView({ local: { token: "t" }, session: { name: "Pat" } });
    expect(await checkAgain(view)).toMatchObject({
      kind: "checked",
      verdict: { note: expect.not.stringContaining("never ran"), shown: "Opened the home page: no errors." },
    });
    expect((await checkAgain(sharedView({ local: { token: "t" } }))).verdict).toMatchObject({
      status: "broken",
      note: expect.stringContaining("reading 'toUpperCase'"),
    });
    expect(await session.running("app.js")).toContain("toUpperCase()");
  });

  test(
    "the user's dialog is opened and pictured though its button was renamed, and a step that is gone is only reported",
    SLOW,
    async () => {
      const body =
        '<button id="help">Help</button>\n<nav><button class="open">Filters</button></nav>\n<dialog style="background: #fff"></dialog>';
      const script = `const dialog = document.querySelector("dialog");
      document.querySelector(".open").onclick = () => { dialog.textContent = "By price"; dialog.showModal(); };`;
      const { change } = await appOf(site(body, script), { CHECK_PICTURES: true });
      const opener = stepOn("Old name", { target: { classes: "open", position: "body0 nav0 button0" } });
      const view = sharedView({ steps: [stepOn("Dismiss"), opener] });
      const { verdict, pictures } = await change("app.js", "By price", "By price and size", view);
      expect(verdict).toMatchObject({
        status: "passed",
        shown: "Opened the home page and clicked Filters: no errors.",
        not_tried: ["Could not repeat that you clicked Dismiss."],
      });
      expect(pictures).toMatchObject([
        { before: expect.any(String), regions: [{ y: expect.toSatisfy((y) => y > 300) }] },
      ]);
      expect(await change("app.js", "dialog.showModal()", "dialog.open()", view)).toMatchObject(
        brokenBy(/when the check clicked Filters: “TypeError/),
      );
    },
  );

  test("a step is taken in a drawer that is still sliding in", SLOW, async () => {
    const body = `<style>@keyframes in { from, to { translate: 100vw } }</style>
      <button>Open</button><aside hidden style="position: fixed; animation: in 600s"><button>Next</button></aside>`;
    const script = `const [open, next] = document.querySelectorAll("button");
      open.onclick = () => { next.parentElement.hidden = false; };
      next.onclick = () => { document.title = "Two"; };`;
    const { change } = await appOf(site(body, script));
    const view = sharedView({ steps: [stepOn("Open"), stepOn("Next")] });
    const { verdict } = await change("app.js", "Two", "Second", view);
    expect(verdict).toMatchObject({ status: "passed", shown: expect.stringContaining("clicked Open and Next") });
  });

  test("a page that failed before and after is not called checked", SLOW, async () => {
    const { change } = await appOf(serverOf(`"/": () => { const title = "Orders"; return missing(title); },`));
    expect((await change("server.js", '"Orders"', '"All orders"')).verdict).toMatchObject({
      status: "partial",
      note: expect.stringContaining("The home page was already failing before this change: “GET / answered 500”."),
    });
  });
});

describe("what changed is tried", () => {
  test("a button that throws on a click, and a new field that throws on its first key", async () => {
    const { change } = await appOf(
      site(
        "<button>Reserve</button>",
        'document.querySelector("button").addEventListener("click", () => { document.title = "Done"; });',
      ),
    );
    expect(await change("app.js", '"Done"', "booking.title")).toMatchObject(
      brokenBy(/clicked Reserve: “ReferenceError: booking/),
    );
    const field = '<input placeholder="Search" onkeydown="results.clear()">\n<button>';
    expect(await change("index.html", "<button>", field)).toMatchObject(
      brokenBy(/typed in Search.*results is not defined/),
    );
    expect((await change("app.js", '"Done"', "location.host")).verdict).toMatchObject({
      summary: NO_TEST,
      shown: "Opened the home page and clicked Reserve: no errors.",
    });
  });

  test(
    "an error that the button already had is not blamed, and one that the app swallows is not green",
    SLOW,
    async () => {
      const script = `const [one, two] = document.querySelectorAll("button");
      one.onclick = () => { document.title = "a"; always.fails(); };
      two.onclick = () => { try { document.title = "b"; } catch { alert("Sorry"); } };`;
      const { change } = await appOf(site("<button>One</button><button>Two</button>", script));
      expect(await change("app.js", '"a"', "location.host")).toMatchObject({
        kind: "changed",
        verdict: { status: "partial", note: expect.stringContaining("already failing") },
      });
      expect((await change("app.js", '"b"', "document.none.title")).verdict).toMatchObject({
        status: "partial",
        note: expect.stringMatching(/which the app caught: “TypeError/),
      });
    },
  );

  test("nothing is saved beside an outside system, in whatever way the page tries", async () => {
    const page = `<form method=post action=/form><input name=a required><button>Go on</button></form>
      <button id=all>All</button><script>
      all.onclick = () => {
        fetch("/graphql", { method: "POST", body: JSON.stringify({ query: "{ a }" }) });
        fetch("/mutation", { method: "POST", body: JSON.stringify({ query: "mutation { a }" }) });
        fetch("/orders/1/delete");
        navigator.sendBeacon("/beacon", "x");
        new Worker(URL.createObjectURL(new Blob(["fetch('" + location.origin + "/worker', { method: 'PUT' })"])));
        const request = new XMLHttpRequest(); request.open("PATCH", "/xhr"); request.send();
      };</script>`;
    const { session, change } = await appOf(
      {
        ...serverOf(`"/": () => fs.readFileSync("page.html"),`),
        "page.html": "<h1>Shop</h1>",
      },
      { project: { allowed_hosts: ["api.example.com"] } },
    );
    const { verdict } = await change("page.html", "</h1>", `</h1>${page}`);
    expect(verdict.shown).toMatch(/clicked.*Go on/);
    expect(verdict.not_tried).toEqual([expect.stringMatching(/^Not tried, so that nothing was saved: .* more\.$/)]);
    expect(await session.inTwin("requests.log")).toBe("/graphql\n");
  });
});

describe("the check goes where the change is", () => {
  const ROUTES = `"/": () => "<a href=/help>Help</a> <a href=/orders/11>A</a> <a href=/orders/12>B</a>",
    "/help": () => "Help",
    "/orders/11": () => { return "Order " + (11).toFixed(0); },`;

  test("on a server, by its own counts, and further pages follow the reply", SLOW, async () => {
    const { session, change } = await appOf(serverOf(ROUTES), { CHECK_PAGES: 4 });
    expect(await change("server.js", "(11).toFixed(0)", "order.id")).toMatchObject(
      brokenBy(/^An order's page got an error from the server/),
    );
    const { verdict, checkpoint } = await change("server.js", "<a href=/help>", "<a href=/help title=More>");
    expect(verdict).toMatchObject({ status: "passed", shown: "Opened the home page: no errors." });
    await expect
      .poll(() => session.events.find(({ type }) => type === "check_continued"))
      .toMatchObject({
        commit: checkpoint.commit,
        verdict: { status: "passed", shown: expect.stringContaining("an order's page") },
      });
  });

  test("on the demo, from its home page to a listing's", SLOW, async () => {
    const { change } = await appOf(undefined, { CHECK_PAGES: 3 }, "airbnb-clone");
    const file = "src/components/ListingDetails.tsx";
    expect(await change(file, "{host.name}", "{host.rating.toFixed(1)}")).toMatchObject(
      brokenBy(/^A listing's page crashed: “TypeError/),
    );
    expect((await change(file, "{host.name}", "{host.name.trim()}")).verdict).toMatchObject({
      summary: NO_TEST,
      shown: expect.stringContaining("a listing's page"),
    });
  });
});

describe("an endless loop is set aside", SLOW, () => {
  test("in a page, and in a handler", async () => {
    const { change } = await appOf(
      site("<button>Go</button>", 'document.querySelector("button").onclick = () => { go(); };\nfunction go() {}'),
    );
    expect(await change("app.js", "function go", "for (;;);\nfunction go")).toMatchObject(brokenBy(/endless loop/));
    expect(await change("app.js", "go();", "while (go);")).toMatchObject(brokenBy(/clicked Go.*endless loop/));
  });

  test("in a server's route, and as it starts, and the app runs again afterwards", async () => {
    const { session, change } = await appOf(serverOf(`"/": () => "Home", "/help": () => { return "Help"; },`));
    expect(await change("server.js", 'return "Help"', "for (;;)", sharedView({ path: "/help" }))).toMatchObject(
      brokenBy(/server stopped responding/),
    );
    expect(await change("server.js", "const routes", "for (;;);\nconst routes")).toMatchObject(
      brokenBy(/no longer finishes starting/),
    );
    expect(await session.preview("/")).toBe("Home");
  });
});
