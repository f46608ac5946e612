import { describe, expect, it } from "vitest";
import { initialChatState } from "../../web/chat/chat-state.ts";
import {
  latestChange,
  mergeMessages,
  openReplies,
  requestToQuote,
  scenariosInNewestReply,
  scenariosLeft,
  timeline,
} from "../../web/chat/timeline.ts";
import { statusLine } from "../../web/chat/wording.ts";
import { message, turnState } from "./chat-fixture.ts";

const ids = (messages: { id: string }[]) => messages.map(({ id }) => id);

describe("merging", () => {
  it("keeps one copy of each message, in order of time", () => {
    const a = message(1, "user", "a");
    const b = message(2, "assistant", "b");
    const c = message(3, "user", "c");
    expect(ids(mergeMessages([a, c], [c, b, a]))).toEqual(["m1", "m2", "m3"]);
  });

  it("keeps two replies with the same words", () => {
    expect(mergeMessages([message(1, "assistant", "Done")], [message(2, "assistant", "Done")])).toHaveLength(2);
  });

  it("breaks a tie as user, assistant, system", () => {
    const sameTime = { created_at: "2026-01-01T00:00:00Z" };
    const tied = (["system", "assistant", "user"] as const).map((role, seq) => message(seq, role, "", sameTime));
    expect(mergeMessages([], tied).map(({ role }) => role)).toEqual(["user", "assistant", "system"]);
  });
});

describe.each(["Applying patch", "using codex 1", "Logged in", "exec: ls", "XDG_HOME", "tokens used: 9", "[12:00] x"])(
  "the text %j",
  (text) => {
    const shown = (...stored: ReturnType<typeof message>[]) => timeline({ ...initialChatState(), stored }).length;

    it("is noise in a passing remark", () => {
      expect(shown(message(1, "assistant", text), message(2, "system", text))).toBe(0);
    });

    it("is shown when the user wrote it, or when it ends a turn", () => {
      expect(shown(message(1, "user", text), message(2, "assistant", text, { result: { kind: "changed" } }))).toBe(2);
    });
  },
);

it("puts unacknowledged messages last, even when this clock is behind", () => {
  const pending = [{ requestId: "r", content: "new", createdAt: "1999-01-01T00:00:00Z", failed: false }];
  const entries = timeline({ ...initialChatState(), stored: [message(1, "user", "old")], pending });
  expect(entries.map(({ content }) => content)).toEqual(["old", "new"]);
});

it("marks queued messages", () => {
  const stored = [message(1, "user", "a"), message(2, "user", "b")];
  const entries = timeline({ ...initialChatState(), stored, turns: turnState(2, "m1", ["m2"]) });
  expect(entries.map(({ delivery }) => delivery)).toEqual([undefined, "queued"]);
});

it("takes the summary and the used scenarios only from turns that changed files", () => {
  const stored = [
    message(1, "assistant", "Dark", { result: { kind: "changed", scenario: "dark-mode" } }),
    message(2, "system", "No fit", { result: { kind: "kept", scenario: "map-view" } }),
  ];
  expect(latestChange(stored)?.content).toBe("Dark");
  expect([...scenariosLeft({ stored, openScenarios: ["dark-mode", "map-view"] }, [])]).toEqual(["map-view"]);
});

it("knows which scenarios the newest reply offers", () => {
  const intent = { type: "scenario", name: "map-view" } as const;
  const offer = message(1, "assistant", "Try", { actions: [{ type: "send", label: "Map", content: "Map", intent }] });
  expect([...scenariosInNewestReply([offer, message(2, "user", "No")])]).toEqual(["map-view"]);
  expect([...scenariosInNewestReply([offer, message(2, "assistant", "Later")])]).toEqual([]);
});

it.each([
  ["error", "Encountered an issue. Please check the preview or try again."],
  ["applying", "Applying your change…"],
  ["running", "Running the update…"],
  ["exec: npm test", "Running the update…"],
  ["thinking", "Working on your request…"],
])("words the status %j", (status, line) => {
  expect(statusLine(status)).toBe(line);
});

it("keeps a reply open until its question is answered or its request has run again, and quotes a distant request", () => {
  const reply = (seq, kind, message_id, action) =>
    message(seq, "assistant", kind, { result: { kind, message_id, request: message_id }, actions: action && [action] });
  const all = { type: "send", label: "All", content: "All of them" };
  const stored = [
    ...[1, 2, 3].map((seq) => message(seq, "user", "Do")),
    reply(4, "question", "m1", all),
    reply(5, "question", "m2", all),
    reply(6, "stopped", "m3", { type: "retry", label: "Run it again", turn_id: "t" }),
    message(7, "user", "Something else"),
    reply(8, "changed", "m7"),
  ];
  const entries = (...more) => timeline({ ...initialChatState(), stored: [...stored, ...more] });
  expect(ids([...openReplies(entries())])).toEqual(["m4", "m5", "m6"]);
  const later = entries(message(9, "user", "All of them", { answers: "m4" }), reply(10, "changed", "m3"));
  expect(ids([...openReplies(later)])).toEqual(["m5"]);
  expect(later.flatMap((entry, at) => requestToQuote(entry, later[at - 1]) ?? [])).toEqual(["m1", "m2", "m3", "m3"]);
});
