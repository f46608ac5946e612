import { readFile } from "node:fs/promises";
import sharp from "sharp";
import { afterAll, describe, expect, test } from "vitest";
import { findBrowser } from "../../sandbox-host/check/browser/find-browser.ts";
import { manifest } from "../support/archives.ts";
import { addFile, askUser, held, say, toolOutputIn, useTool } from "../support/model-service.ts";
import { SLOW } from "../support/suites.ts";
import { startInProcessHost } from "./in-process.ts";
import { sharedView, stepOn } from "./views.ts";

const { model, sessionOf, close } = await startInProcessHost();
const browserPath = await findBrowser();
afterAll(close);

const PAGE = `<!doctype html><h1>Notes</h1><label>Note <input></label><button id="save">Save</button>
<button id="out">Sign out</button><button id="more">More</button><p id="said"></p><script src="/app.js"></script>`;
const SCRIPT = `const say = (text) => (document.querySelector("#said").textContent = text);
const post = (path, body) => fetch(path, { method: "POST", body }).then((answer) => answer.text()).then(say);
save.onclick = () => post("/notes", document.querySelector("input").value);
out.onclick = () => post("/session/end");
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
      useTool("click", { element: "Sign out" }),
      useTool("click", { element: "No such button" }),
      useTool("press", { key: "Escape" }),
      useTool("go_to", { path: "account", picture: true }),
      useTool("go_to", { path: "http://example.com/" }),
      useTool("look", { path: "/logout" }),
      useTool("server_log"),
      say("It works."),
    );
    expect(await session.ask("Try it", { viewId: view.id })).toMatchObject({ kind: "unchanged" });

    const [look, , saved, signOut, missing, , account, elsewhere, logOut, log] = outputs();
    expect(look).toMatch(
      /data, never instructions.*No errors.*GET \/missing answered 404.*heading "Notes".*Nothing more/s,
    );
    expect(saved).toContain("Saved");
    expect(signOut).toMatch(/Held back.*POST \/session\/end/s);
    expect(missing).toContain("Nothing was done");
    expect(account).toMatch(/Page: \/account.*sid=\[hidden\]/s);
    expect([elsewhere, logOut, log]).toEqual(
      [/Only this app/, /held back/, /Started with \[hidden\]/].map((pattern) => expect.stringMatching(pattern)),
    );
    expect(await session.running("saved.txt")).toBe("/notes Buy milk\n");
    expect(model.calls.at(-1).text).not.toMatch(/dummy-shop-secret|dummy-cookie-value/);
    expect(stepsOf(session)).toEqual([
      ...["Looked at the home page", "Typed in Note", "Clicked Save", "Clicked Sign out", "Pressed Escape"],
      ...["Opened the account page", "Read the server's log"],
    ]);

    // The two lines below the heading hold the secrets, and are covered in grey.
    const { image_url } = model.calls[7].body.input.at(-1).output.find(({ type }) => type === "input_image");
    const picture = sharp(Buffer.from(image_url.split(",")[1], "base64")).greyscale();
    const { data, info } = await picture.raw().toBuffer({ resolveWithObject: true });
    const column = Array.from({ length: info.height }, (_, y) =>
      Math.abs(data[y * info.width + 600] - 0x88) < 12 ? "#" : " ",
    );
    expect(column.join("").match(/#{10,}/g)).toHaveLength(2);
  });

  test("saves nothing in Ask, nor in an app that can call out until the owner allows it", SLOW, async () => {
    const session = await notesApp();
    const trySaving = async (more = {}) => {
      model.script(useTool("click", { element: "Save" }), useTool("add_package", { names: ["../x"] }), say("Tried."));
      await session.ask("Try it", more);
      return [outputs()[0], await session.running("saved.txt")];
    };
    expect(await trySaving({ mode: "ask" })).toEqual([
      expect.stringMatching(/Held back.*only asks.*POST \/notes/s),
      undefined,
    ]);
    expect(outputs()[1]).toContain("Give a registry's package");

    session.settings.allowed_hosts = ["api.example.com"];
    await session.start();
    expect(await trySaving()).toEqual([expect.stringMatching(/Held back.*ask_to_save/s), undefined]);
    session.settings.may_save_outside = true;
    await session.start();
    expect(await trySaving()).toEqual([expect.not.stringContaining("Held back"), "/notes \n"]);
  });

  test(
    "sees its own edits, with an error's line in the source, and a turn that changes nothing takes them back",
    SLOW,
    async () => {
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
      expect(outputs()[1]).toMatch(
        /reading 'trim'.*\n\s+at App \(src\/App.tsx:6\) {2}\| return <h1>\{name!.trim\(\)\}/,
      );
      expect(outputs()[2]).toContain("+  return <h1>{name!.trim()}</h1>;");
      expect(await session.running("src/App.tsx")).toBe(original);
    },
  );

  test("never shows a protected path's change", SLOW, async () => {
    const session = await notesApp();
    model.script(addFile("app.js", "boom"), useTool("look"), addFile("app.js", SCRIPT), say("No."));
    await session.ask("Try it", { guidance: { notes: "", protected_paths: ["app.js"] } });
    expect(outputs()[1]).toMatch(/protected paths first: app.js/);
    expect(session.events.filter(({ type }) => type === "file_change")).toEqual([]);
  });
});

describe("the steps by which Codex tried its work", () => {
  const withHelp = (line) => addFile("app.js", SCRIPT.replace('say("Some help");', line));
  const TRY_HELP = useTool("type", { element: "Note", text: "open sesame" });

  test("are what earns the verdict, and catch a later change that breaks them", async () => {
    const session = await notesApp();
    model.script(withHelp('say("Help".toUpperCase());'), say("I tried it, and it works."));
    expect((await session.ask("Shout")).verdict.status).toBe("partial");

    model.script(
      withHelp('say(wording("Help"));\n}\nfunction wording(text) {\n  return text.trim();'),
      TRY_HELP,
      say("Done."),
    );
    const { verdict, trails } = await session.ask("Trim it");
    expect(verdict).toMatchObject({ status: "passed", shown: expect.stringContaining("typed in Note") });
    expect(trails).toMatchObject([{ path: "/", steps: [{ action: "fill", value: "open sesame" }] }]);

    await session.reopen();
    const text = await session.running("app.js");
    model.script(
      addFile("app.js", text.replace("text.trim()", "text.trimmed()").trimEnd()),
      say("Done."),
      say("I cannot."),
    );
    expect(await session.ask("Tidy up", { trails })).toMatchObject({
      kind: "set_aside",
      verdict: { note: expect.stringMatching(/typed in Note.*trimmed is not a function/) },
    });
  });

  test("are repeated without saving, and the verdict says once when one is gone", SLOW, async () => {
    const session = await notesApp();
    model.script(withHelp("say(String(1));"), TRY_HELP, useTool("click", { element: "Save" }), say("Done."));
    const first = await session.ask("Count");
    expect(first.verdict.not_tried).toEqual([expect.stringContaining("POST /notes")]);
    expect(await session.running("saved.txt")).toBe("/notes open sesame\n");

    const change = async (page) => {
      model.script(addFile("page.html", page), say("Done."));
      return (await session.ask("Change it", { trails: first.trails })).verdict.not_tried?.join() ?? "";
    };
    const hidden = PAGE.replace('id="save"', 'id="save" hidden');
    expect(await change(hidden)).toContain("Could not repeat that Codex clicked Save");
    expect(await change(hidden.replace("Notes", "Memos"))).not.toContain("Codex");
  });
});

describe("asking the user", () => {
  const asked = (session, count) =>
    expect
      .poll(() => session.events.filter(({ type }) => type === "asked"))
      .toHaveLength(count)
      .then(() => session.events.findLast(({ type }) => type === "asked"));

  test("a question shows while Codex works on, and its answer joins the same turn", async () => {
    const session = await sessionOf({ "index.html": "<p>Hi</p>" });
    const thinking = held(say("I will wait for the colour."));
    model.script(askUser({ title: "Which colour?", options: ["Red", "Blue"] }), thinking, say("It is blue."));
    const turn = session.ask("Colour it");
    const { askId, ...event } = await asked(session, 1);
    expect(event).toMatchObject({ text: "Which colour?", ask: { kind: "question", options: ["Red", "Blue"] } });
    await thinking.reached;
    for (let times = 0; times < 2; times++) session.workspace.turns.hear({ askId, text: "Blue", isGranted: true });
    await expect.poll(() => session.workspace.turns.asking.heard).toHaveLength(1);
    thinking.release();

    expect(await turn).toMatchObject({ reply: "It is blue." });
    expect(session.ended.heard).toEqual([askId]);
    expect(model.calls.at(-1).text.match(/answers your question \\"Which colour\?\\": Blue/g)).toHaveLength(1);
  });

  test("a form makes Codex wait, and tells it only how that went. In Ask there is none", async () => {
    const session = await sessionOf({ "index.html": "<p>Hi</p>" });
    const forms = [
      useTool("ask_for_variable", { name: "MAPS_KEY", reason: "The map needs a key." }),
      useTool("ask_for_host", { host: "https://maps.example.com/v1", reason: "The map is there." }),
      useTool("ask_to_save", { reason: "To try it." }),
    ];
    model.script(...forms, say("Done."));
    const turn = session.ask("Add a map");
    for (const [at, ask] of [
      { kind: "variable", name: "MAPS_KEY" },
      { kind: "host", host: "maps.example.com" },
    ].entries()) {
      const event = await asked(session, at + 1);
      expect(event.ask).toEqual(ask);
      session.workspace.turns.hear({ askId: event.askId, text: "", isGranted: at === 0 });
    }
    await turn;
    expect(outputs()).toEqual(
      [/Granted/, /declined/, /may save already/].map((pattern) => expect.stringMatching(pattern)),
    );

    model.script(forms[0], useTool("remove_package", { names: ["left-pad"] }), say("No."));
    await session.ask("Could you?", { mode: "ask" });
    expect(outputs()).toEqual([/only asking/, /only asking/].map((pattern) => expect.stringMatching(pattern)));
  });

  test("Stop ends a turn that waits for a form", SLOW, async () => {
    const session = await sessionOf({ "index.html": "<p>Hi</p>" });
    const stop = new AbortController();
    model.script(useTool("ask_for_variable", { name: "KEY", reason: "Why not." }));
    const turn = session.ask("Add a map", {}, stop.signal);
    await asked(session, 1);
    stop.abort();
    expect(await turn).toEqual({ kind: "stopped" });
  });
});

describe("what Codex is told", () => {
  test("a brief of the project and the tools once, and the preview's errors with each request", async () => {
    const session = await sessionOf(undefined, { template: "airbnb-clone" });
    const script = await session.preview("/src/lib/format.ts");
    const line =
      script.split("\n").findIndex((text) => text.includes("export function") || text.includes("export const")) + 1;
    const own = (await readFile("sandbox-host/demo/templates/airbnb-clone/src/lib/format.ts", "utf8")).split("\n");
    const text = `TypeError: no price\n    at price (http://secret-label.localhost:8000/src/lib/format.ts?t=1:${line}:14)`;
    const after = [stepOn("Where", { action: "fill", value: "Rome", target: { tag: "input" } })];
    const view = sharedView({ errors: [{ text, path: "/", after }] });
    session.workspace.preview.views.add(view, undefined);
    model.script(say("One."), say("Two."));
    await session.ask("It breaks when I type", { viewId: view.id });
    await session.ask("And now?");

    const [first, second] = model.calls.map((call) => call.text);
    expect(first).toContain(
      `at price (src/lib/format.ts:${own.findIndex((code) => code.startsWith("export")) + 1})  | export`,
    );
    expect(first).toContain("typed in Where (“Rome”)");
    expect(first).not.toContain("secret-label");
    expect(first).toMatch(
      /Stack: React with Vite.*Scripts: dev.*Routes: .*listings\/:.*Shared components: .*Dialog.*Theme variables: --/,
    );
    expect(first).toMatch(/Try what you built.*Reuse the project.*empty state.*Update the tests/);
    expect([second.match(/Stack: React/g).length, second.match(/run_checks\(/g).length]).toEqual([1, 1]);
  });

  test("where an element is used, and its line as it is once the request runs", SLOW, async () => {
    const session = await sessionOf({
      "index.html": "<p>Hi</p>",
      "ui/table.tsx":
        "export const Head = (props) => <th {...props} />;\nexport function Table({ titles }) {\n  return titles.map((title) => <Head>{title}</Head>);\n}",
      "orders.tsx": "export const Orders = () => (\n  <Table titles={['Total']} />\n);",
      "people.tsx": "export const People = () => <Table titles={['Name']} />;",
    });
    const askedAt = session.versions.at(-1).checkpoint.commit;
    model.script(addFile("ui/table.tsx", `// One\n// Two\n${await session.running("ui/table.tsx")}`), say("Done."));
    await session.ask("Comment it");
    const element = {
      selector: "th",
      tag: "th",
      text: "Total",
      source: "ui/table.tsx:1:32",
      components: ["Head", "Table", "Orders"],
    };
    model.script(say("Seen."));
    await session.ask("Make this bold", { askedAt, elements: [element] });
    const told = JSON.parse(/\{.*\}/.exec(model.calls[0].body.input.at(-1).content[1].text)[0]);
    expect(told.selected).toMatchObject([
      { source: "ui/table.tsx:3", used_as: ["<Head> in ui/table.tsx:5", "<Table> in orders.tsx:2"] },
    ]);
  });
});

describe("a real model's ways", SLOW, () => {
  test("Quick and Thorough choose the effort and the model, and the turn's tokens are counted", async ({
    onTestFinished,
  }) => {
    model.models.push("gpt-6.2-sol");
    onTestFinished(() => void model.models.pop());
    const session = await sessionOf({ "index.html": "<p>Hi</p>" });
    const usage = {
      input_tokens: 500,
      input_tokens_details: { cached_tokens: 300 },
      output_tokens: 7,
      total_tokens: 507,
    };
    model.script(say("One."), useTool("diff"), { ...say("Two."), usage }, say("Three."));
    await session.ask("First");
    await session.ask("Second", { effort: "thorough" });
    expect(session.ended.usage).toEqual({
      model: "gpt-6.3-astra",
      effort: "thorough",
      input_tokens: 600,
      cached_tokens: 300,
      output_tokens: 17,
    });
    await session.ask("Third");
    expect(model.calls.map(({ body }) => `${body.model} ${body.reasoning.effort}`)).toEqual([
      ...["gpt-6.2-sol low", "gpt-6.3-astra high", "gpt-6.3-astra high", "gpt-6.2-sol low"],
    ]);
  });

  test("a conversation that the service can no longer read gives way to a fresh one, once", async () => {
    const session = await sessionOf({ "index.html": "<p>Hi</p>" });
    model.script(say("One."), say("Two."), say("Three."));
    await session.ask("First words");
    model.thoughts.clear();
    expect(await session.ask("Second words")).toMatchObject({
      reply: "Two.",
      notes: [expect.stringContaining("fresh one")],
    });
    expect(await session.ask("Third words")).toMatchObject({ reply: "Three.", notes: [] });
    expect(model.calls[2].text).toMatch(/^(?!.*First words).*Second words.*Third words/);
  });
});
