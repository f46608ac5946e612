import { expect } from "vitest";
import { checkpoint } from "../../support/host-answers.ts";
import { call, openSocket } from "./client.ts";
import { outside } from "./outside.ts";

export const changed = (summary = "Changed it.") => ({
  kind: "changed",
  madeBy: "codex",
  title: "A change",
  summary,
  files: ["src/App.tsx"],
  checkpoint: checkpoint("b"),
});

export const attachesOf = (sessionId) =>
  outside.hostCalls.filter((signed) => signed.sessionId === sessionId && signed.path === "/attach");

/** Plays the host's side of a session's socket, with the newest lease unless given another. */
export async function dialAsHost(sessionId, { runId = crypto.randomUUID(), token = undefined, seq = 0 } = {}) {
  await expect.poll(() => attachesOf(sessionId)).not.toEqual([]);
  const who = { token: token ?? attachesOf(sessionId).at(-1).input.token };
  const socket = await openSocket(who, `/api/host/socket?runId=${runId}`, async ({ type, id, job }) => {
    if (type !== "run_job") return;
    outside.jobsRun.push(job);
    const result = await outside.jobs[job.kind]?.(job.input);
    if (result) host.emit({ type: "job_ended", id, result });
  });
  const host = {
    ...socket,
    ...who,
    runId,
    seq,
    emit: (event, number = ++host.seq) => socket.send(JSON.stringify({ seq: number, event })),
    nextTurn: async () => (await socket.next("run_turn")).turn,
    endTurn: (turn, outcome, more = {}) =>
      host.emit({ type: "turn_ended", turnId: turn.id, outcome, modelAnswered: true, ...more }),
    /** A checkpoint whose bundle is there. */
    async stored(digit = "b") {
      const made = checkpoint(digit);
      await call(who, "PUT", `/api/host/blobs/${made.bundle.id}/0`, "bundle");
      return made;
    },
    modelAccess: async (turn, rejected?, used?) =>
      (await call(who, "POST", "/api/host/model-access", { turnId: turn.id, rejected, used })).body,
  };
  return host;
}
