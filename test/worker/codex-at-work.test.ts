import { describe, expect, test } from "vitest";
import { checkpoint } from "../support/host-answers.ts";
import { call, ok, openChat, register } from "./support/client.ts";
import { changed } from "./support/scripted-host.ts";
import { hostedSession, startedSession } from "./support/session.ts";

const UNCHANGED = { kind: "unchanged", madeBy: "codex", reply: "Fine." };

/** A session in mid-turn, in which Codex has asked for something. */
async function asking(ask, more = {}) {
  const session = await startedSession();
  const turn = await session.ask("Add a map", more);
  const askId = crypto.randomUUID();
  session.host.emit({ type: "asked", turnId: turn.id, askId, text: "Which one?", ask: { turn_id: turn.id, ...ask } });
  await expect.poll(() => session.chat.frames.some(({ data }) => data?.message?.id === askId)).toBe(true);
  const own = `/api/sessions/${session.id}`;
  return {
    ...session,
    turn,
    askId,
    own,
    say: (content, requestId?) => ok(session.user, "POST", `${own}/messages`, { content, answers: askId, requestId }),
    fillIn: (body, who = session.user) => call(who, "POST", `${own}/messages/${askId}/answer`, body),
  };
}

test("steps reach every tab as they happen, also one that opens later, and end in the reply with the tokens", async () => {
  const { ask, host, chat, user, id, reply } = await startedSession();
  const turn = await ask("Fix it", { effort: "thorough", evidence: "Error: boom" });
  expect(turn).toMatchObject({
    text: "Fix it",
    effort: "thorough",
    evidence: "Error: boom",
    askedAt: checkpoint().commit,
  });
  for (const text of ["Read", "Read", "Ran the tests"]) host.emit({ type: "turn_step", turnId: turn.id, text });
  expect([(await chat.next("step")).data.text, (await chat.next("step")).data.text]).toEqual(["Read", "Ran the tests"]);
  expect((await (await openChat(user, id)).next("session_status")).data.turn.steps).toEqual(["Read", "Ran the tests"]);
  const usage = { model: "m", effort: "thorough", input_tokens: 9, cached_tokens: 4, output_tokens: 2 };
  host.endTurn(turn, UNCHANGED, { usage });
  expect((await reply()).result).toMatchObject({ steps: ["Read", "Ran the tests"], usage });
});

describe("a question", () => {
  const QUESTION = { kind: "question", options: ["Red", "Blue"] };
  const askedIn = ({ askId }) => ({
    ...UNCHANGED,
    questions: [{ id: askId, title: "Which one?", options: QUESTION.options }],
  });

  test("is answered into the running turn, again after a dropped socket, and is not asked twice", async () => {
    const session = await asking(QUESTION);
    const { askId, turn, say, user, id, host } = session;
    await Promise.all([say("Blue", "one"), say("Blue", "one")]);
    expect(await host.next("answer")).toEqual({ type: "answer", askId, text: "Blue", isGranted: true });
    host.close();
    const back = await hostedSession(user, id, { runId: host.runId, token: host.token, seq: host.seq });
    expect((await back.host.next("answer")).text).toBe("Blue");
    back.host.endTurn(turn, askedIn(session), { heard: [askId] });
    const reply = await back.reply();
    expect([reply.content, reply.actions]).toEqual([expect.not.stringContaining("Which one?"), undefined]);
    expect((await back.chat.next("session_status")).data).toMatchObject({ turn: null, queued: [] });
  });

  test("whose answer came too late for the model is the next request, in the same mode", async () => {
    const session = await asking(QUESTION, { mode: "ask", page_path: "/shop" });
    await session.say("Blue");
    session.host.endTurn(session.turn, askedIn(session), { heard: [] });
    expect(await session.host.nextTurn()).toMatchObject({ text: "Blue", mode: "ask", pagePath: "/shop" });
  });

  test("that came up in Ask keeps its answer in Ask after the turn has ended", async () => {
    const session = await asking(QUESTION, { mode: "ask" });
    session.host.endTurn(session.turn, askedIn(session));
    const { id } = await session.reply();
    await session.say("Red");
    const first = await session.host.nextTurn();
    expect(first).toMatchObject({ text: "Red", mode: "ask" });
    session.host.endTurn(first, UNCHANGED);
    expect(await session.ask("Blue", { answers: id })).toMatchObject({ text: "Blue", mode: "ask" });
  });

  test("that is answered in Ask, too late for the model, starts no change", async () => {
    const session = await asking(QUESTION);
    await ok(session.user, "POST", `${session.own}/messages`, { content: "Why?", answers: session.askId, mode: "ask" });
    session.host.endTurn(session.turn, askedIn(session), { heard: [] });
    expect(await session.host.nextTurn()).toMatchObject({ text: "Why?", mode: "ask" });
  });

  test("that nobody answered ends the reply, and an answer is then an ordinary request", async () => {
    const session = await asking(QUESTION);
    session.host.endTurn(session.turn, askedIn(session));
    expect((await session.reply()).actions.map(({ label }) => label)).toEqual(["Red", "Blue"]);
    await session.say("Red");
    expect((await session.host.nextTurn()).text).toBe("Red");
  });
});

describe("a form", () => {
  test("adds a variable beside the others, and its value goes nowhere else", async () => {
    const { fillIn, configure, launchSettings, host, chat, user, own, askId } = await asking({
      kind: "variable",
      name: "MAPS_KEY",
    });
    await configure({ env: "OTHER=1" });
    expect((await fillIn({ granted: true, value: "x" }, await register("demo"))).status).toBe(404);
    expect((await fillIn({ granted: true, value: " " })).body.detail).toContain("Enter the value of MAPS_KEY");
    const both = await Promise.all([1, 2].map(() => fillIn({ granted: true, value: ' MAPS_KEY="dummy # key" ' })));
    expect(both.map(({ status }) => status).sort()).toEqual([200, 409]);

    expect((await launchSettings()).env).toEqual({ OTHER: "1", MAPS_KEY: "dummy # key" });
    expect(await host.next("answer")).toMatchObject({ askId, isGranted: true });
    expect(
      host.frames
        .filter(({ type }) => type !== "ack")
        .slice(-2)
        .map(({ type }) => type),
    ).toEqual(["set_server", "answer"]);
    const everything = JSON.stringify([host.frames, chat.frames, await ok(user, "GET", own)]);
    expect(everything).toContain("MAPS_KEY is saved.");
    expect(everything).not.toContain("dummy # key");
  });

  test.each([
    [
      { kind: "host", host: "maps.example.com" },
      true,
      { allowed_hosts: ["maps.example.com"], may_save_outside: false },
    ],
    [{ kind: "saving" }, true, { may_save_outside: true }],
    [{ kind: "host", host: "maps.example.com" }, false, { allowed_hosts: [] }],
  ])("%j outlasts its turn, and with granted=%s gives %j", async (form, granted, settings) => {
    const session = await asking(form);
    session.host.endTurn(session.turn, UNCHANGED);
    await session.reply();
    expect((await session.fillIn({ granted })).status).toBe(200);
    expect(await session.settings()).toMatchObject(settings);
  });

  test("cannot take the variables past their limit", async () => {
    const { fillIn, configure, launchSettings } = await asking({ kind: "variable", name: "KEY" });
    for (let count = 0; count < 17; count++) await configure({ variables: { [`V${count}`]: "x".repeat(15_000) } });
    expect((await fillIn({ granted: true, value: "x".repeat(2_000) })).status).toBe(413);
    expect(Object.keys((await launchSettings()).env)).toHaveLength(17);
  });

  test("gives nothing to a project that was imported since", async () => {
    const session = await asking({ kind: "variable", name: "KEY" });
    session.host.endTurn(session.turn, UNCHANGED);
    await session.reply();
    const { session: other } = await session.import("https://example.com/other.git");
    await session.fillIn({ granted: true, value: "secret" });
    expect([(await session.launchSettings()).env, (await other.launchSettings()).env]).toEqual([{ KEY: "secret" }, {}]);
  });
});

describe("a session's versions", () => {
  async function withChanges() {
    const session = await startedSession();
    const { host, chat, user } = session;
    const own = `/api/sessions/${session.id}`;
    return {
      ...session,
      own,
      async change(digit, more = {}) {
        const turn = await session.ask();
        host.endTurn(turn, { ...changed(), checkpoint: checkpoint(digit), ...more });
        await session.reply();
        return turn;
      },
      async tellRuns(digit, ...statuses) {
        const runs = statuses.map((status, at) => ({ name: ["Tests", "Build"][at], command: `run ${at}`, status }));
        host.emit({ type: "checks_run", commit: digit.repeat(40), runs });
        return (await chat.next("check_revised")).data;
      },
      report: async () => (await ok(user, "GET", `${own}/export/github`)).report,
    };
  }

  test("get the project's checks after their reply, and a failure is blamed on the first that had it", async () => {
    const { change, tellRuns, report, host, user, own } = await withChanges();
    await change("b");
    expect((await host.next("run_checks")).commit).toBe("b".repeat(40));
    expect(await report()).toEqual(["The project's own checks have not run on this version."]);
    await tellRuns("b", "failed", "running");
    expect(await report()).toEqual(["Tests failed.", "Not finished yet: Build."]);

    await change("c");
    expect(await tellRuns("c", "failed", "passed")).toMatchObject({ version_id: 3 });
    expect(await report()).toEqual(["Tests failed since version 2.", "Passed: Build."]);
    const versions = await ok(user, "GET", `${own}/versions`);
    expect(versions[1].project_checks.map(({ status }) => status)).toEqual(["failed", "not_run"]);
    expect((await ok(user, "GET", `${own}/messages`)).at(-1).result.project_checks).toEqual(versions[2].project_checks);
    expect(await ok(host, "GET", "/api/host/base-commit")).toEqual({ commit: "a".repeat(40) });
  });

  test("have unfinished checks run by the next host, and finished ones only after a change of settings", async () => {
    const { change, tellRuns, host, user, id } = await withChanges();
    await change("b");
    await tellRuns("b", "running");
    const redial = (from) => hostedSession(user, id, { runId: host.runId, token: host.token, seq: from.seq });
    const second = await redial(host);
    await second.host.next("run_checks");
    second.host.emit({ type: "checks_run", commit: "b".repeat(40), runs: [] });
    await second.chat.next("check_revised");

    const third = await redial(second.host);
    const checks = [{ name: "Spelling", command: "npm run spell" }];
    expect(await third.configure({ checks })).toMatchObject({ checks });
    await third.host.next("run_checks");
    expect(third.host.frames.map(({ type }) => type).slice(-3)).toEqual(["set_server", "set_server", "run_checks"]);
  });

  test("name a lock file in each export until a change writes it", async () => {
    const { change, report } = await withChanges();
    await change("b", { staleLocks: ["yarn.lock"] });
    await change("c");
    expect((await report()).at(-1)).toContain("yarn.lock is out of date");
    await change("d", { files: ["yarn.lock"] });
    expect(await report()).toHaveLength(1);
  });
});
