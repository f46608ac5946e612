import { afterAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { Capacity } from "../../sandbox-host/app/capacity.ts";
import { findBrowser } from "../../sandbox-host/check/browser/find-browser.ts";
import { manifest } from "../support/archives.ts";
import { addFile, held, run, say, toolOutputIn, useTool } from "../support/model-service.ts";
import { SLOW } from "../support/suites.ts";
import { startInProcessHost } from "./in-process.ts";

const { model, sessionOf, close } = await startInProcessHost();
const browserPath = await findBrowser();
afterAll(close);

const LIST = {
  "package.json": manifest({ scripts: { start: "node server.js" } }),
  "server.js": `const fs = require("fs");
const items = () => fs.readFileSync("items.txt", { encoding: "utf8", flag: "a+" });
function add(name) {
  fs.appendFileSync("items.txt", name + ";");
}
require("http").createServer(({ method, url }, response) => {
  if (url.startsWith("/add/")) add(url.slice(5));
  if (url === "/clear") fs.writeFileSync("items.txt", "");
  if (method === "POST") return response.writeHead(303, { location: "/" }).end();
  response.setHeader("content-type", "text/html").end(
    "<h1>List</h1><p>" + items() + '</p><form method="post" action="/add/tried"><button>Speichern</button></form><form method="post" action="/clear"><button>Delete all</button></form>');
}).listen(4567);
`,
};
const fileChanges = (session) => session.events.flatMap(({ change }) => change?.file_path ?? []);

test("Codex and the check save and delete in the twin, and the preview sees only the finished work, once", async () => {
  const session = await sessionOf(LIST, { browserPath });
  await session.preview("/add/mine");
  const thinking = held(say("Done."));
  model.script(
    run(`sed -i 's/name + ";"/name.toUpperCase() + ";"/' server.js`),
    useTool("click", { element: "Speichern" }),
    useTool("click", { element: "Delete all" }),
    thinking,
  );
  const outcome = session.ask("Shout");
  await thinking.reached;
  expect(toolOutputIn(model.calls[2])).toContain("mine;TRIED;");
  expect([await session.inTwin("items.txt"), fileChanges(session)]).toEqual(["", []]);
  thinking.release();

  const { verdict, view } = await outcome;
  expect(verdict).toMatchObject({
    shown: expect.stringContaining("Speichern"),
    not_tried: undefined,
  });
  expect(view.steps).toEqual([]);
  expect([await session.running("items.txt"), fileChanges(session)]).toEqual(["mine;", ["server.js"]]);
});

test("a save that a change breaks is found, on the user's newest data", SLOW, async () => {
  const session = await sessionOf(LIST, { browserPath });
  await session.workspace.prepare({});
  await expect.poll(() => session.workspace.twin.server.state.status).toBe("running");
  await session.preview("/add/later");
  model.script(
    run(`sed -i 's/name + ";"/name.shout()/' server.js`),
    useTool("look"),
    useTool("click", { element: "Speichern" }),
    say("Done."),
    say("No idea."),
  );
  expect(await session.ask("Shout")).toMatchObject({ kind: "set_aside" });
  expect(toolOutputIn(model.calls[2])).toContain("later;");
  expect(await session.running("items.txt")).toBe("later;");
});

test("an error that the earlier files have too is cleared without moving the preview", SLOW, async () => {
  const page = (title) => `<h1>${title}</h1><button id="go" onclick="missing()">${title}</button>`;
  const session = await sessionOf({ "index.html": page("One") }, { browserPath });
  model.script(addFile("index.html", page("Two")), useTool("click", { element: "Two" }), say("Done."));
  expect([(await session.ask("Rename")).kind, fileChanges(session)]).toEqual(["changed", ["index.html"]]);
});

test("it ends when idle, gives up its place to another, and does not start ahead on a full host", SLOW, async () => {
  const capacity = new Capacity(1);
  const [first, second] = [await sessionOf(LIST, { capacity }), await sessionOf(LIST, { capacity })];
  const statuses = () => [first, second].map(({ workspace }) => workspace.twin.server.state.status);
  await first.ask('Change "List" to "Items"');
  await second.workspace.prepare({});
  expect([statuses(), capacity.load]).toEqual([["running", "stopped"], 1]);
  await second.ask('Change "List" to "Items"');
  expect(statuses()).toEqual(["stopped", "running"]);

  vi.useFakeTimers({ toFake: ["setTimeout"] });
  second.workspace.twin.use()[Symbol.dispose]();
  vi.runOnlyPendingTimers();
  vi.useRealTimers();
  expect([statuses(), capacity.load]).toEqual([["stopped", "stopped"], 0]);
});

test("saves are held for a host that the app may reach, and not for one that only its install may", SLOW, async () => {
  const session = await sessionOf(LIST);
  const maySave = async (settings) => {
    Object.assign(session.settings, settings);
    await session.start();
    return session.workspace.app.server.app.mayBeWrittenTo;
  };
  expect(await maySave({ install_hosts: ["engines.example.com"], allowed_hosts: ["fonts.googleapis.com"] })).toBe(true);
  expect(await maySave({ allowed_hosts: ["api.example.com"] })).toBe(false);
  expect(await maySave({ may_save_outside: true })).toBe(true);
});

describe("a committed file that the start script writes", () => {
  const ROUTES = {
    "package.json": manifest({ scripts: { dev: "node generate.js && node server.js" } }),
    "generate.js": `const fs = require("fs");
      fs.writeFileSync("routes.json", JSON.stringify(fs.readdirSync("pages")));
      fs.writeFileSync("started.txt", "" + process.hrtime.bigint());
      fs.writeFileSync("summary.txt", fs.readdirSync("pages").length + fs.readFileSync("mine.txt", { encoding: "utf8", flag: "a+" }));`,
    "server.js": `require("http").createServer(({ url }, out) => {
      if (url === "/save") require("fs").writeFileSync("mine.txt", "private");
      out.setHeader("content-type", "text/html").end("" + require("./routes.json"));
    }).listen(4567);`,
    "routes.json": '["home.html"]',
    "started.txt": "",
    "summary.txt": "1",
    "pages/home.html": "Home",
  };

  test("is part of the version, unless it holds the time or the user's data", async () => {
    const session = await sessionOf(ROUTES);
    await session.preview("/save");
    model.script(addFile("pages/about.html", "About"), say("Done."));
    const { files, notes, id, checkpoint } = await session.ask("Add a page");
    expect([files, notes]).toEqual([["pages/about.html", "routes.json"], []]);
    expect(await session.workspace.history.filesAt(checkpoint.commit).textOf("routes.json")).toBe(
      '["about.html","home.html"]',
    );
    expect(await session.preview("/")).toBe("about.html,home.html");
    await session.goBack("undo", id);
    expect([await session.preview("/"), await session.running("mine.txt")]).toEqual(["home.html", "private"]);
  });
});

test("without isolation the twin keeps off the preview's fixed ports, and so off its data", SLOW, async () => {
  const open = await startInProcessHost({ sandbox: "off" });
  onTestFinished(open.close);
  const [apiPort, pagePort] = [20_000, 20_001].map((port) => port + 2 * (process.pid % 5_000));
  const files = {
    "api/server.js": LIST["server.js"].replace("4567", `${apiPort}`),
    "web/package.json": LIST["package.json"],
    "web/server.js": `const http = require("http");
      http.createServer(({ method, url }, out) => http.request({ host: "localhost", port: ${apiPort}, method, path: url },
        (answer) => answer.pipe(out.writeHead(answer.statusCode, answer.headers))).end()).listen(${pagePort});`,
  };
  const processes = [{ name: "api", folder: "api", command: "node server.js", listens: true }];
  const project = { root: "web", recipe: { services: [], setup: [], processes } };
  const session = await open.sessionOf(files, { browserPath, project });
  await session.preview("/add/mine");
  open.model.script(useTool("click", { element: "Speichern" }), say("Tried."));
  await session.ask("Try it");
  expect([await session.inTwin("api/items.txt"), await session.running("api/items.txt")]).toEqual([
    "mine;tried;",
    "mine;",
  ]);
});
