import { existsSync } from "node:fs";
import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { fetchPreview, register } from "../support/api-user.ts";
import { zipOf } from "../support/archives.ts";
import {
  addFile,
  DEMO_KEY,
  failInStream,
  held,
  refuse,
  run,
  say,
  startModelService,
  streamEvents,
} from "../support/model-service.ts";
import { survivors } from "../support/processes.ts";
import { PARTIAL_CHECK, startProduct } from "../support/product.ts";
import { SLOW } from "../support/suites.ts";

let model: Awaited<ReturnType<typeof startModelService>>;
let product: Awaited<ReturnType<typeof startProduct>>;
let user: Awaited<ReturnType<typeof register>>;
let session: Awaited<ReturnType<typeof user.starterSession>>;

const inWorkspace = (path) => join(product.workspace(session.id), path);
const hasAnywhere = (path) => [path, `../source/${path}`].map(inWorkspace).some(existsSync);
const used = async () => (await user.call("GET", "/auth/message-limit-status")).used;

const newSession = async () => {
  const owner = await register(product);
  const session = await owner.starterSession();
  await session.import(await zipOf({ "index.html": "<p>Hello</p>", "src/old.txt": "" }));
  return [owner, session];
};

/** For a test that takes the session apart. */
async function useOwnSession() {
  const shared = [user, session];
  onTestFinished(() => {
    [user, session] = shared;
  });
  [user, session] = await newSession();
}

beforeAll(async () => {
  model = await startModelService();
  const paying = { MODEL_BASE_URL: model.url, DEMO_API_KEY: DEMO_KEY, MESSAGE_LIMIT_DEMO: "100" };
  product = await startProduct({ ...PARTIAL_CHECK, ...paying });
  [user, session] = await newSession();
});

afterAll(async () => {
  await product?.dispose();
  model?.close();
});

describe("the outcome of a turn comes from the files", () => {
  test("a patch and a shell command both count, and Codex knows whom it works for", async () => {
    model.script(addFile("src/a.txt", "patched"), run("echo shell > 'src/b c.txt'"), say("Added two notes."));
    const reply = await session.ask("Add two notes");

    expect(reply).toMatchObject({
      role: "assistant",
      content: "Added two notes.",
      result: { kind: "changed", made_by: "codex", files: ["src/a.txt", "src/b c.txt"] },
    });
    expect((await session.versions()).at(-1)).toMatchObject({ id: reply.result.version_id, title: "Add two notes" });
    expect(model.calls[0]).toMatchObject({ bearer: DEMO_KEY, body: { model: "gpt-6.3-astra" } });
    expect(model.calls[0].text).toMatch(/product manager.*smallest change.*no jargon/s);
  });

  test("a claim of success with no edit makes no version", async () => {
    const before = await session.versions();
    model.script(say("Changes applied!"));
    expect(await session.ask("Make it pop")).toMatchObject({
      content: "Changes applied!\n\nNo files were changed.",
      result: { kind: "unchanged" },
    });
    expect(await session.versions()).toEqual(before);
  });

  test("Codex is told of edits that were made without it", async () => {
    model.script(addFile("src/Note.tsx", "export const Note = () => <p>Old words</p>;"), say("Added."));
    await session.ask("Add a note");
    expect((await session.ask('Change "Old words" to "New words"')).result.made_by).toBe("direct_edit");
    model.script(say("It says new words."));
    await session.ask("What does it say?");
    expect(model.calls[0].text).toContain("Change “Old words” to “New words”");
  });
});

describe("a model that fails ends the turn with what to do", SLOW, () => {
  const outage = Array(4).fill(refuse(500, { error: { type: "server_error" } }));
  const midStream = streamEvents({ type: "response.failed", response: { error: { code: "insufficient_quota" } } });

  test.each([
    ["an outage", outage, /not answering/],
    [
      "a stream that ends early",
      Array(4).fill(streamEvents({ type: "response.created", response: {} })),
      /not answering/,
    ],
    [
      "a long rate limit",
      [refuse(429, { error: { code: "rate_limit_exceeded" } }, { "retry-after": "600" })],
      /too many requests.*wait of 10 minutes/s,
    ],
    ["a spent balance", [failInStream("credit_balance_exhausted")], /demo's key has no credit/],
    ["a plan without it", [failInStream("usage_not_included")], /plan does not include/],
    ["a policy", [failInStream("cyber_policy", "Flagged as a risk.")], /usage policies.*Flagged as a risk/s],
    [
      "a prompt that is turned down",
      [failInStream("invalid_prompt", "Invalid prompt: no.")],
      /refused.*Invalid prompt: no/s,
    ],
    ["no credit", [refuse(429, { error: { code: "insufficient_quota" } })], /Usage limit reached/],
    ["no credit in mid-stream", [midStream], /Usage limit reached/],
    ["a bad key", [refuse(401, { error: { code: "invalid_api_key" } })], /DEMO_API_KEY/],
    ["a refusal", [refuse(400, { detail: `Bad input for ${DEMO_KEY}` })], /refused.*Bad input for …$/s],
  ])("%s", async (_name, steps, sentence) => {
    const before = await used();
    model.script(...steps);
    const reply = await session.ask("Do something");
    expect(reply).toMatchObject({
      role: "system",
      content: expect.stringMatching(sentence),
      result: { kind: "failed" },
    });
    expect(model.steps).toEqual([]);
    await expect.poll(used).toBe(before);
  });

  test("half an edit is taken back, and one retry runs the request once more", async () => {
    const before = await used();
    model.script(addFile("src/half.txt", "half"), midStream);
    const message = await session.send("Do it in two steps");
    const { actions } = await session.replyTo(message);
    expect(hasAnywhere("src/half.txt")).toBe(false);
    expect(await used()).toBe(before + 1);

    model.script(addFile("src/whole.txt", "whole"), say("Did it."));
    const retry = () => user.call("POST", `/sessions/${session.id}/turns/${actions.at(-1).turn_id}/retry`);
    await Promise.all([retry(), retry()]);
    expect((await session.replyTo(message, 1)).result.files).toEqual(["src/whole.txt"]);
    expect(await retry()).toMatchObject({ turn: null, queued: [] });
    expect(model.calls[0].text.match(/Do it in two steps/g)).toHaveLength(1);
  });

  test("a hiccup is retried without the user", async () => {
    model.script(outage[0], say("Here after all."));
    expect((await session.ask("Hello?")).content).toContain("Here after all.");
  });

  test("a turn that passes its token cap is stopped and taken back", async () => {
    const usage = { input_tokens: 10, output_tokens: 1_000_000, total_tokens: 1_000_010 };
    model.script({ ...addFile("src/costly.txt", "x"), usage }, say("never"), say("never"));
    expect((await session.ask("Spend a lot")).content).toMatch(/too big/);
    expect(hasAnywhere("src/costly.txt")).toBe(false);
  });
});

test("without a browser, an error that the open preview reports counts", async () => {
  const socket = new WebSocket(`${product.url}/api/preview/ws/${session.id}?token=${user.token}`);
  await new Promise((resolve) => socket.once("message", resolve));
  // As a page would, for as long as it has the broken file.
  const report = setInterval(() => {
    if (existsSync(inWorkspace("src/extra.ts")))
      socket.send(JSON.stringify({ type: "page_error", data: { message: "boom is not defined" } }));
  }, 50);
  const stopReporting = async () => {
    clearInterval(report);
    socket.send(JSON.stringify({ type: "ping", timestamp: 1 }));
    await new Promise((resolve) => socket.on("message", (frame) => String(frame).includes("pong") && resolve()));
    return run("rm src/extra.ts; touch src/fine.ts");
  };
  model.script(addFile("src/extra.ts", "boom()"), say("Done."), stopReporting, say("Mended."));
  expect((await session.ask("Add something").finally(() => clearInterval(report))).result).toMatchObject({
    files: ["src/fine.ts"],
    verdict: { status: "partial", repairs: 1 },
  });
  expect(model.calls[2].text).toContain("boom is not defined");
  socket.close();
});

test("Stop ends the turn and its commands, and takes back its edits", async () => {
  model.script(run("echo partial > src/partial.txt; sleep 987", { yield_time_ms: 30_000 }));
  const message = await session.send("Take your time");
  const sleepers = () => product.processes().filter(({ command }) => command === "sleep 987");
  await expect.poll(sleepers).toHaveLength(1);
  const running = sleepers();

  await user.call("POST", `/sessions/${session.id}/stop`);
  expect((await session.replyTo(message)).result.kind).toBe("stopped");
  await expect.poll(() => survivors(running)).toEqual([]);
  expect(hasAnywhere("src/partial.txt")).toBe(false);
});

test("a waiting message can be withdrawn, and a running one cannot", async () => {
  const first = held(say("one"));
  model.script(first, say("three"));
  const sent = [await session.send("first"), await session.send("second"), await session.send("third")];
  await first.reached;
  const { turn, queued } = await session.turnState();
  const withdraw = ({ id }) => user.call("DELETE", `/sessions/${session.id}/turns/${id}`);
  await expect(withdraw(turn)).rejects.toThrow("409");
  expect((await withdraw(queued[0])).queued).toEqual([queued[1]]);
  first.release();
  expect((await session.replyTo(sent[2])).content).toContain("three");
  expect((await session.replyTo(sent[1])).result.kind).toBe("stopped");
  expect(model.calls[1].text).not.toContain('"second"');
});

test("messages sent during a turn run after it, in order", async () => {
  const first = held(say("one"));
  model.script(first, say("two"), say("three"));
  const sent = [await session.send("first"), await session.send("second"), await session.send("third")];
  first.release();
  await session.replyTo(sent[2]);
  const lastSix = (await session.messages()).slice(-6).map(({ content }) => content.split("\n")[0]);
  expect(lastSix).toEqual(["first", "second", "third", "one", "two", "three"]);
});

test("a turn that a restart cuts short runs again on a wiped host, with the conversation", SLOW, async () => {
  model.script(run("echo shell > 'src/d e.txt'"), say("Added a third note."));
  await session.ask("Add a third note");
  const cut = held(say("never"));
  model.script(addFile("src/cut.txt", "first try"), cut);
  const message = await session.send("Survive a restart");
  await cut.reached;
  await product.stop();
  await rm(join(product.dataDir, "host"), { recursive: true });

  model.script(addFile("src/again.txt", "second try"), say("Survived."));
  await product.start();
  expect((await session.replyTo(message)).result.files).toEqual(["src/again.txt"]);
  expect(model.calls[0].text).toMatch(/Add a third note.*Added a third note\./s);
  expect(await readFile(inWorkspace("src/d e.txt"), "utf8")).toBe("shell\n");
  expect(hasAnywhere("src/cut.txt")).toBe(false);
});

test("cleanup frees the processes and the disk, but never work", async () => {
  await useOwnSession();
  model.script(addFile("src/a.txt", "patched"), say("Added."));
  await session.ask("Add a note");
  const serving = product.processesOf(session.id);
  expect(serving).not.toEqual([]);
  expect((await user.call("POST", "/dev-servers/cleanup")).session_ids).toEqual([session.id]);
  expect(existsSync(inWorkspace(""))).toBe(false);
  await expect.poll(() => survivors(serving)).toEqual([]);

  await user.call("POST", `/dev-servers/start/${session.id}`);
  await session.running();
  expect((await session.preview("/src/a.txt")).text).toBe("patched\n");
});

test("detection reads the workspace", SLOW, async () => {
  const user = await register(product);
  const starter = await (await user.starterSession()).running();
  model.script(addFile("src/a.txt", "patched"), say("Added."));
  await starter.ask("Add a note");
  expect(await user.call("GET", `/projects/detect/${starter.id}`)).toMatchObject({
    confidence: 1,
    fallback_mode: false,
    configuration: { name: "React with Vite", port: 5173 },
    file_structure: { all_files: expect.arrayContaining(["src/a.txt", "package.json"]) },
  });
  const notes = await user.starterSession();
  await notes.import(await zipOf({ "notes.txt": "No app here" }));
  expect(await user.call("POST", `/projects/analyze/${notes.id}`)).toMatchObject({
    confidence: 0,
    fallback_mode: true,
  });
});

test("deleting a session removes its processes and files", async () => {
  await useOwnSession();
  const serving = product.processesOf(session.id);
  expect(serving).not.toEqual([]);
  const { preview_url } = await session.status();
  await user.call("DELETE", `/sessions/${session.id}`);
  expect(existsSync(inWorkspace(".."))).toBe(false);
  await expect.poll(() => survivors(serving)).toEqual([]);
  expect((await fetchPreview(preview_url, "/")).status).toBe(404);
});
