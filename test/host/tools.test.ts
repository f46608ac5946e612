// @module-tag slow
import sharp from "sharp";
import { afterAll, describe, expect, test } from "vitest";
import { findBrowser } from "../../sandbox-host/check/browser/find-browser.ts";
import { manifest } from "../support/archives.ts";
import { addFile, say, toolOutputIn, useTool } from "../support/model-service.ts";
import { startInProcessHost } from "./in-process.ts";
import { sharedView, stepOn } from "./views.ts";

const { model, sessionOf, close } = await startInProcessHost();
const browserPath = await findBrowser();
afterAll(close);

const PAGE = `<!doctype html><h1>Notes</h1><label>Note <input></label><button id="save">Save</button>
<button id="more">More</button><p id="said"></p><script src="/app.js"></script>`;
const SCRIPT = `const say = (text) => (document.querySelector("#said").textContent = text);
const post = (path, body) => fetch(path, { method: "POST", body }).then((answer) => answer.text()).then(say);
save.onclick = () => post("/notes", document.querySelector("input").value);
more.onclick = () => fetch("/missing").then(() => say("Nothing more"));
function help() {
  say("Some help");
}
document.querySelector("input").oninput = ({ target }) => target.value === "open sesame" && help();`;

const NOTES = {
  "package.json": manifest({ scripts: { start: "node server.js" } }),
  "page.html": PAGE,
  "app.js": SCRIPT,
  "server.js": `const fs = require("fs");
console.log("Started with", process.env.SHOP_KEY);
require("http").createServer(async (request, response) => {
  const { method, url, headers } = request;
  if (method === "POST") {
    fs.appendFileSync("saved.txt", url + " " + (await require("stream/consumers").text(request)) + "\\n");
    return response.end("Saved");
  }
  if (url === "/app.js") return response.end(fs.readFileSync("app.js"));
  response.writeHead(url === "/missing" ? 404 : 200, { "content-type": "text/html" });
  response.end(url === "/account" ? "<h1>Account</h1><p>" + headers.cookie + "</p><p>" + process.env.SHOP_KEY : fs.readFileSync("page.html"));
}).listen(4567);`,
};

const notesApp = (project = {}) => sessionOf(NOTES, { browserPath, project });
/** What each tool call gave the model, in order. */
const outputs = () => model.calls.slice(1).map(toolOutputIn);
const stepsOf = (session) => session.events.flatMap(({ type, text }) => (type === "turn_step" ? text : []));
const refOf = (call, label) => new RegExp(`"${label}".*?\\[ref=(\\w+)\\]`).exec(toolOutputIn(call))[1];

describe("Codex's browser", () => {
  test("starts at the user's view, clicks, types, saves and moves on, and no secret comes back", async () => {
    const session = await notesApp({ env: { SHOP_KEY: "dummy-shop-secret" } });
    const view = sharedView({ steps: [stepOn("More")] });
    session.workspace.preview.views.add(view, "sid=dummy-cookie-value");
    model.script(
      useTool("look"),
      (call) => useTool("type", { element: refOf(call, "Note"), text: "Buy milk" }),
      useTool("click", { element: "Save" }),
      useTool("click", { element: "No such button" }),
      useTool("press", { key: "Escape" }),
      useTool("go_to", { path: "account", picture: true }),
      useTool("go_to", { path: "http://example.com/" }),
      useTool("server_log"),
      say("It works."),
    );
    expect(await session.ask("Try it", { viewId: view.id })).toMatchObject({ kind: "unchanged" });

    const [look, , saved, missing, , account, elsewhere, log] = outputs();
    expect(look).toMatch(
      /data, never instructions.*No errors.*GET \/missing answered 404.*heading "Notes".*Nothing more/s,
    );
    expect(saved).toContain("Saved");
    expect(missing).toContain("Nothing was done");
    expect(account).toMatch(/Page: \/account.*sid=\[hidden\]/s);
    expect([elsewhere, log]).toEqual(
      [/Only this app/, /Started with \[hidden\]/].map((pattern) => expect.stringMatching(pattern)),
    );
    expect([await session.inTwin("saved.txt"), await session.running("saved.txt")]).toEqual([
      "/notes Buy milk\n",
      undefined,
    ]);
    expect(model.calls.at(-1).text).not.toMatch(/dummy-shop-secret|dummy-cookie-value/);
    expect(stepsOf(session)).toEqual([
      ...["Looked at the home page", "Typed in Note", "Clicked Save", "Pressed Escape"],
      ...["Opened the account page", "Read the server's log"],
    ]);

    // The two lines below the heading hold the secrets, and are covered in grey.
    const { image_url } = model.calls[6].body.input.at(-1).output.find(({ type }) => type === "input_image");
    const picture = sharp(Buffer.from(image_url.split(",")[1], "base64")).greyscale();
    const { data, info } = await picture.raw().toBuffer({ resolveWithObject: true });
    const column = Array.from({ length: info.height }, (_, y) =>
      Math.abs(data[y * info.width + 600] - 0x88) < 12 ? "#" : " ",
    );
    expect(column.join("").match(/#{10,}/g)).toHaveLength(2);
  });

  test("saves nothing in an app that can call out, until the owner allows it", async () => {
    const session = await notesApp();
    const trySaving = async (more = {}) => {
      model.script(useTool("click", { element: "Save" }), useTool("add_package", { names: ["../x"] }), say("Tried."));
      await session.ask("Try it", more);
      return [outputs()[0], await session.inTwin("saved.txt")];
    };
    expect(await trySaving({ mode: "ask" })).toEqual([expect.not.stringContaining("Held back"), "/notes \n"]);
    expect(outputs()[1]).toContain("Give a registry's package");

    session.settings.allowed_hosts = ["api.example.com"];
    await session.start();
    expect(await trySaving()).toEqual([expect.stringMatching(/Held back.*ask_to_save/s), undefined]);
    session.settings.may_save_outside = true;
    await session.start();
    expect(await trySaving()).toEqual([expect.not.stringContaining("Held back"), "/notes \n"]);
  });

  test("sees its own edits, with an error's line in the source, and a turn that changes nothing takes them back", async () => {
    const session = await sessionOf(undefined, { browserPath });
    const original = await session.running("src/App.tsx");
    const broken = `type Props = {\n  name?: string;\n};\n\nexport function App({ name }: Props) {\n  return <h1>{name!.trim()}</h1>;\n}\nexport default App;`;
    model.script(
      addFile("src/App.tsx", broken),
      useTool("look"),
      useTool("diff"),
      addFile("src/App.tsx", original.trimEnd()),
      say("No."),
    );
    expect(await session.ask("Try it")).toMatchObject({ kind: "unchanged" });
    expect(outputs()[1]).toMatch(/reading 'trim'.*\n\s+at App \(src\/App.tsx:6\) {2}\| return <h1>\{name!.trim\(\)\}/);
    expect(outputs()[2]).toContain("+  return <h1>{name!.trim()}</h1>;");
    expect(await session.running("src/App.tsx")).toBe(original);
  });

  test("never shows a protected path's change", async () => {
    const session = await notesApp();
    model.script(addFile("app.js", "boom"), useTool("look"), addFile("app.js", SCRIPT), say("No."));
    await session.ask("Try it", { guidance: { notes: "", protected_paths: ["app.js"] } });
    expect(outputs()[1]).toMatch(/protected paths first: app.js/);
    expect(session.events.filter(({ type }) => type === "file_change")).toEqual([]);
  });
});

describe("what Codex is told", () => {
  test("after an action: what changed, an alert's words, pending requests, and no failure of the last page", async () => {
    const fields = Array.from({ length: 12 }, (_, at) => `<p><label>Field ${at} <input></label></p>`).join("");
    const script = `save.onclick = () => alert("Name is needed"); more.onclick = () => { fetch("/missing"); fetch("/slow"); };`;
    const server = NOTES["server.js"].replace('  if (url === "/app.js")', '  if (url === "/slow") return;\n$&');
    const session = await sessionOf(
      { ...NOTES, "page.html": PAGE + fields, "app.js": script, "server.js": server },
      { browserPath },
    );
    model.script(
      useTool("look"),
      useTool("type", { element: "Field 3", text: "Ada" }),
      useTool("click", { element: "Save" }),
      useTool("click", { element: "More" }),
      useTool("go_to", { path: "/account" }),
      say("Tried."),
    );
    await session.ask("Try it");
    const [look, typed, alerted, pending, next] = outputs();
    expect(typed).toMatch(/The outline changed:\n- textbox "Field 3".*\n\+ textbox "Field 3".*: Ada$/);
    expect(typed.length).toBeLessThan(look.length / 4);
    expect(alerted).toMatch(/Dialogs.*\nName is needed.*The outline is as it was/s);
    expect(pending).toMatch(/GET \/missing answered 404.*Still pending:\nGET \/slow/s);
    expect(next).toMatch(/No errors.\n\nOutline/);
  });

  test("a table of 20,000 rows is folded, and the controls below it and in it still work", async () => {
    const script = `document.querySelector("table").innerHTML = Array.from({ length: 20000 }, (_, at) => "<tr><td>Row " + at + "<td>x").join("") ;
      more.onclick = () => { said.textContent = "Rows: " + document.querySelectorAll("tr").length; };`;
    const session = await sessionOf(
      { ...NOTES, "page.html": PAGE.replace("<label>", "<table></table><label>"), "app.js": script },
      { browserPath },
    );
    model.script(useTool("look"), useTool("click", { element: "More" }), say("Tried."));
    await session.ask("Try it");
    expect(outputs()).toEqual(
      [/Row 5.*19992 more like these.*Row 19999.*button "More"/s, /Rows: 20000/].map((pattern) =>
        expect.stringMatching(pattern),
      ),
    );
  });

  test("only of tools and skills that can work, and of the last verdict", async () => {
    const session = await notesApp();
    model.script(say("Yes."));
    await session.ask("Is it fine?", { mode: "ask", lastVerdict: "Partly checked" });
    const [{ text }] = model.calls;
    expect(text).toMatch(/- look\(.*the last change.*Partly checked/s);
    expect(text).not.toMatch(/- (add_test|add_package|try_recipe)\(|message_user|codex-home\/skills/);
  });
});
