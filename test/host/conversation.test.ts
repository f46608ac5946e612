// @module-tag slow
import { readFile } from "node:fs/promises";
import { afterAll, describe, expect, test } from "vitest";
import { addFile, askUser, held, say, toolOutputIn, useTool } from "../support/model-service.ts";
import { startInProcessHost } from "./in-process.ts";
import { sharedView, stepOn } from "./views.ts";

const { model, sessionOf, close } = await startInProcessHost();
afterAll(close);

/** What each tool call gave the model, in order. */
const outputs = () => model.calls.slice(1).map(toolOutputIn);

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
    for (let times = 0; times < 2; times++) session.workspace.turns.onAnswer({ askId, text: "Blue", isGranted: true });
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
      session.workspace.turns.onAnswer({ askId: event.askId, text: "", isGranted: at === 0 });
    }
    await turn;
    expect(outputs()).toEqual(
      [/Granted/, /declined/, /may save already/].map((pattern) => expect.stringMatching(pattern)),
    );

    model.script(forms[0], useTool("remove_package", { names: ["left-pad"] }), say("No."));
    await session.ask("Could you?", { mode: "ask" });
    expect(outputs()).toEqual([/only asking/, /only asking/].map((pattern) => expect.stringMatching(pattern)));
  });

  test("Stop ends a turn that waits for a form", async () => {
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
    expect(first).toMatch(/Reuse the project.*empty state.*Update the project's tests/);
    expect([second.match(/Stack: React/g).length, second.match(/run_checks\(/g).length]).toEqual([1, 1]);
  });

  test("where an element is used, and its line as it is once the request runs", async () => {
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

describe("a real model's ways", () => {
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
