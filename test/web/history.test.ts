import { describe, expect, it } from "vitest";
import { scenariosLeft, timeline } from "../../web/chat/timeline.ts";
import { offeredVersions, pairFor, verbsFor } from "../../web/history/versions.ts";
import { ApiError } from "../../web/lib/api-error.ts";
import type { Version } from "../../worker/protocol/api/sessions.ts";
import { currentOf } from "../../worker/protocol/api/sessions.ts";
import { message, turnState, workingChat } from "./chat-fixture.ts";
import { freezeTime } from "./fake-network.ts";

freezeTime();

it("offers each version only what can be done with it", () => {
  const made = [null, "import", "direct_edit", "undo", "codex"] as const;
  const versions = made.map(
    (made_by, id): Version => ({ id, made_by, set_aside: id === 4, title: "", files: [], commit: "", created_at: "" }),
  );
  expect(versions.map((version) => verbsFor(version, version === currentOf(versions)).join(" "))).toEqual([
    "restore fork",
    "restore fork",
    "restore undo fork",
    "undo fork",
    "restore fork",
  ]);
});

it("leaves out a starter that an import replaced, but not a demo", () => {
  const versions = ([null, "import"] as const).map(
    (made_by, at): Version => ({ id: at + 1, made_by, title: "", files: [], commit: "", created_at: "" }),
  );
  expect(offeredVersions(versions).map(({ id }) => id)).toEqual([2]);
  expect(offeredVersions(versions.slice(0, 1)).map(({ id }) => id)).toEqual([1]);
});

it("compares a version with the current one, and that with the last that the app was at", () => {
  const versions = [{ id: 1 }, { id: 2, set_aside: true }, { id: 3, is_from_other_direction: true }, { id: 4 }];
  expect([2, 4].map((id) => pairFor(versions, id).join())).toEqual(["2,4", "1,4"]);
});

it("offers a scenario again after going back", () => {
  const stored = [
    message(1, "assistant", "", { result: { kind: "changed", made_by: "scenario", scenario: "map" } }),
    message(2, "assistant", "", { result: { kind: "changed", made_by: "undo" } }),
    message(3, "assistant", "", { result: { kind: "changed", made_by: "scenario", scenario: "sort" } }),
    message(4, "assistant", "", { result: { kind: "failed", made_by: "undo" } }),
  ];
  expect([...scenariosLeft({ stored, openScenarios: [] }, ["map", "sort"])]).toEqual(["map"]);
});

it("offers another check for the current version alone, unless it has passed", () => {
  const version = { id: 2, made_by: "codex", title: "", files: [], commit: "", created_at: "" } as const;
  const offers = (verdict, isCurrent = true) => verbsFor({ ...version, verdict }, isCurrent).includes("check");
  for (const status of ["partial", "not_checked", "broken"]) expect(offers({ status }), status).toBe(true);
  expect(offers({ status: "passed", later_error: "x is undefined" })).toBe(true);
  expect([offers({ status: "passed" }), offers(undefined), offers({ status: "partial" }, false)]).not.toContain(true);
  for (const whole of [{ made_by: "import" }, { made_by: null }, { switched_project: true }])
    expect(verbsFor({ ...version, ...whole, verdict: { status: "partial" } }, true)).not.toContain("check");
});

describe("a queued message", () => {
  async function withQueued() {
    const fixture = await workingChat();
    fixture.entry(message(2, "user", "And bigger"));
    fixture.turns(turnState(2, "m1", ["m2"]));
    return fixture;
  }

  it("is withdrawn without interrupting the turn that runs", async () => {
    const { chat, state, http, entry } = await withQueued();
    expect(timeline(state).map(({ queuedTurnId }) => queuedTurnId)).toEqual([undefined, "turn-m2"]);
    http.withdrawTurn.mockResolvedValue(turnState(3, "m1"));
    await chat.withdrawTurn("turn-m2");
    entry(message(3, "assistant", "Withdrawn.", { result: { kind: "stopped", message_id: "m2" } }));
    expect(http.withdrawTurn).toHaveBeenCalledExactlyOnceWith("turn-m2");
    expect(state).toMatchObject({ phase: "working", turns: { turn: { id: "turn-m1" }, queued: [] } });
  });

  it("says so when it has already started", async () => {
    const { chat, state, http } = await withQueued();
    http.withdrawTurn.mockRejectedValue(new ApiError(409, "conflict", "It has already started."));
    await chat.withdrawTurn("turn-m2");
    expect(state.notice).toEqual({ kind: "error", text: "It has already started." });
  });
});
