import { randomUUID } from "node:crypto";
import { afterAll, expect, test } from "vitest";
import { MAILBOX_PORT } from "../../worker/protocol/api/recipe.ts";
import { startInProcessHost } from "../host/in-process.ts";
import { sharedView, stepOn } from "../host/views.ts";
import { addFiles, addTest, say, toolOutputIn, useTool } from "../support/model-service.ts";
import { JOURNEY_TIMEOUT_MS } from "./journey.ts";
import { ONLINE } from "./stacks/online.ts";
import { extensionsOnBun, go, mongo, mysqlOnNode20 } from "./stacks/others.ts";
import { django, fastApi, flask } from "./stacks/python.ts";
import { ACCOUNT } from "./stacks/shared.ts";

const { model, sessionOf, close } = await startInProcessHost();
afterAll(close);

const LONG = { timeout: JOURNEY_TIMEOUT_MS };
const fill = (label, value) => stepOn(label, { action: "fill", value, target: { tag: "input" } });
const steps = [fill("Email", ACCOUNT.email), fill("Password", ACCOUNT.password), stepOn("Continue")];
const PAT = {
  id: "pat",
  name: "Pat",
  cookie: "",
  path: "/",
  storage: sharedView().storage,
  steps: { path: "/", lead: [], password: ACCOUNT.password, steps },
};

async function imported({ files, settings }, app_id = randomUUID()) {
  const session = await sessionOf(files, { ...ONLINE, project: { app_id, secret_seed: "seed" } });
  if (settings) {
    expect(session.workspace.app.server.state.error).toMatch(/app is a \w+ server, which reshape has to be told/);
    Object.assign(session.settings, settings);
    await session.start();
  }
  const { state, logs } = session.workspace.app.server;
  const failed = state.parts?.filter(({ status }) => status === "failed") ?? [];
  expect([state.error, failed], logs.lines.slice(-60).join("\n")).toEqual([null, []]);
  session.testUsers = [PAT];
  return session;
}

/** This runs on a copy of the preview's present data, and throws if it fails. */
const expectForPat = (session, ...expectations) =>
  session.workspace.recordTest(
    { title: "Pat", as: "Pat", visitor: "", steps: [{ go_to: "/" }, ...expectations] },
    AbortSignal.timeout(JOURNEY_TIMEOUT_MS),
  );

const SHOWS_OWNER = [{ go_to: "/" }, { expect: "Printer jams (Unassigned)" }];

for (const stack of [django, fastApi, flask, mysqlOnNode20, extensionsOnBun, mongo, go])
  test(`${stack.name}: import, sign in, add a column with its test, undo`, LONG, async () => {
    const session = await imported(stack);
    expect((await session.workspace.app.analyse()).runtimes).toEqual(stack.runtimes);
    await expectForPat(session, { expect: "Printer jams" });

    const generate = useTool("generate_migration", { name: "owner" });
    model.script(
      await session.editing(...stack.edits),
      ...(stack.added ? [addFiles(stack.added)] : []),
      ...(stack.hasGenerator ? [generate] : []),
      addTest("A ticket shows its owner", SHOWS_OWNER, { as: "Pat" }),
      say("Done."),
    );
    const { id, verdict } = await session.ask("Show who owns each ticket");
    expect(verdict, model.calls.slice(1).map(toolOutputIn).join("\n")).toMatchObject({ status: "passed", repairs: 0 });
    const uncounted = verdict.not_tried?.find((sentence) => sentence.startsWith("Nothing counts")) ?? "";
    if (stack.notCounted) expect(uncounted).toContain(stack.notCounted);
    else expect(uncounted).not.toMatch(/\.(py|js)\b/);
    await expectForPat(session, SHOWS_OWNER[1]);

    const { notes } = await session.goBack("undo", id);
    expect(notes).toEqual(stack.hasNoColumns ? [] : [expect.stringContaining("1 value of `owner`")]);
    await expectForPat(session, { expect: "Printer jams" }, { expect_not: "Unassigned" });
  });

test("a Python app's words, packages, tests, mail and unrun lines are handled as a Node app's", LONG, async () => {
  const app_id = randomUUID();
  const session = await imported(django, app_id);
  expect(await session.ask('Change "Open tickets" to "To do {{ today }}"')).toMatchObject({
    files: ["desk/templates/tickets.html"],
    verdict: { status: "passed" },
  });

  await session.preview("/forgot");
  expect(await session.preview("/", MAILBOX_PORT)).toContain(`Your link</a> to ${ACCOUNT.email}`);

  const counting = `import humanize
    if request.GET.get("count"):
        return redirect(humanize.ordinal(1))
    found = [{"title": humanize.apnumber(2)}]`;
  model.script(
    useTool("add_package", { names: ["humanize<5"] }),
    await session.editing(["desk/urls.py", "found = Ticket.objects.all()", counting]),
    useTool("run_checks", {}),
    addTest("Two shows", [{ go_to: "/" }, { expect: "two" }], { as: "Pat" }),
    say("Done."),
  );
  const { verdict } = await session.ask("Count them");
  expect(await session.running("requirements.txt")).toMatch(/^Django==5.2.7\npsycopg.*\nhumanize==4[\d.]+\n$/);
  expect(toolOutputIn(model.calls[3])).toMatch(/Tests.*passed/);
  expect(verdict).toMatchObject({ status: "partial", note: "Part of the changed code in urls.py never ran." });
  expect(model.calls.at(-1).text).toContain("return redirect(humanize.ordinal(1))");

  const second = await imported(django, app_id);
  expect(second.workspace.app.server.logs.lines.join("\n")).not.toMatch(/uv pip install|fetch python/);
});

test("a migration that would drop a MySQL column's values is asked about first", LONG, async () => {
  const session = await imported(mysqlOnNode20);
  const drop = 'exports.up = (db) => db.raw("ALTER TABLE tickets DROP title"); exports.down = async () => {};';
  const edit = await session.editing(["server.js", "ticket.title", "ticket.id"]);
  model.script(edit, addFiles({ "migrations/2.js": drop }), say("Done."));
  const stop = new AbortController();
  const asked = session.ask("Tidy up", {}, stop.signal);
  await expect.poll(() => JSON.stringify(session.events), { timeout: 120_000 }).toMatch(/1 value of \W*title/);
  stop.abort();
  await asked;
  await expectForPat(session, { expect: "Printer jams" });
});
