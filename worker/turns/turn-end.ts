import { releaseTurn } from "../db/model-turns.ts";
import { nameIfUnnamed, updateSession } from "../db/sessions.ts";
import { dropUsage, noteUsage } from "../db/token-usage.ts";
import { inBackground } from "../lib/log.ts";
import type { Usage } from "../protocol/api/messages.ts";
import type { BlobRef, Conversation } from "../protocol/host/checkpoints.ts";
import type { TurnOutcome } from "../protocol/host/turns.ts";
import { type Clients, frameOf, isOk } from "../sockets/clients.ts";
import type { MessageLog } from "../storage/message-log.ts";
import type { CodexMemory } from "../storage/session-values.ts";
import type { Stored, Transact } from "../storage/stored.ts";
import { accountObject } from "../storage/stubs.ts";
import type { Turn, TurnQueue } from "../storage/turn-queue.ts";
import { STARTING_POINT, type VersionHistory } from "../storage/version-history.ts";
import type { CheckUpdates } from "./check-updates.ts";
import type { TurnKind } from "./kinds.ts";
import { replyTo } from "./replies.ts";

export type TurnEnd = {
  outcome: TurnOutcome;
  modelAnswered?: boolean;
  conversation?: Conversation;
  usage?: Usage;
  heard?: string[];
};

type Deps = {
  sessionId: string;
  link: { runId: string | null };
  log: MessageLog;
  queue: TurnQueue;
  history: VersionHistory;
  checks: Pick<CheckUpdates, "replace" | "abandonRuns">;
  memory: Stored<CodexMemory>;
  clients: Pick<Clients, "toChat">;
  transact: Transact;
  openScenarios(): string[];
  discard(blob: BlobRef): void;
};

/** Records the version, the conversation and the reply together, then tells the clients. */
export function endTurn(deps: Deps, turn: Turn, kind: TurnKind, end: TurnEnd) {
  const { sessionId, log, queue, history, checks, memory, clients, transact, openScenarios, discard } = deps;
  const { conversation, usage, heard = [] } = end;
  const running = queue.running();
  const wasRunning = running?.id === turn.id;
  const steps = wasRunning && running.steps.length > 0 ? running.steps : undefined;
  const answered = wasRunning ? running.answers.map(({ askId }) => askId) : [];
  const outcome = withoutQuestions(end.outcome, answered);
  const replaced = conversation && memory.get().conversation;

  const { reply, revised } = transact(() => {
    const earlierId = history.currentId();
    const versionId = "checkpoint" in outcome ? addVersion(history, turn, kind, outcome) : undefined;
    const currentId = history.currentId() ?? STARTING_POINT;
    const revised =
      outcome.kind === "checked"
        ? checks.replace(currentId, outcome)
        : earlierId && earlierId !== currentId
          ? checks.abandonRuns(earlierId)
          : undefined;
    if (outcome.kind === "changed") kind.recorded?.(outcome);
    if (conversation) memory.set({ conversation, seenVersionId: history.currentId() ?? 0 });
    queue.end(turn.id);
    const late = answered.flatMap((askId) => (heard.includes(askId) ? [] : (log.answerTo(askId) ?? [])));
    if (outcome.kind === "changed" || outcome.kind === "unchanged")
      for (const { id, role } of late) if (role === "user") queue.addAnswer(turn.id, id);
    if (turn.message_id === null && !versionId) return {};
    const facts = { versionId, steps, usage, withdrawn: !wasRunning };
    return { revised, reply: log.append(replyTo(outcome, { turn, kind, openScenarios, currentId, ...facts })) };
  });

  if (revised) clients.toChat({ type: "check_revised", data: revised });
  if (reply) clients.toChat(frameOf(reply));
  if (reply && wasRunning) clients.toChat({ type: "status", data: { text: isOk(reply) ? "done." : "error" } });
  if (replaced) discard(replaced.file);
  inBackground(sessionId, updateRecords(deps, turn, end));
  kind.ended?.(outcome, reply);
}

const withoutQuestions = (outcome: TurnOutcome, answered: string[]): TurnOutcome =>
  "questions" in outcome
    ? { ...outcome, questions: outcome.questions?.filter(({ id = "" }) => !answered.includes(id)) }
    : outcome;

function addVersion(
  history: VersionHistory,
  { author }: Turn,
  kind: TurnKind,
  change: Extract<TurnOutcome, { checkpoint: unknown }>,
) {
  const source = change.kind === "changed" ? change.imported?.source : undefined;
  const { upstream, pulled, staleLocks: stale_locks } = change;
  const target = kind.target?.versionId;
  return history.add({
    ...change,
    origin: { target, source, upstream, team: pulled?.team, stale_locks, ...kind.origin?.() },
    caption: kind.caption?.() ?? change.caption,
    author,
    made_by: change.madeBy,
    set_aside: change.kind === "set_aside",
  });
}

async function updateRecords(
  { sessionId, link }: Deps,
  { id, author }: Turn,
  { outcome, modelAnswered, usage }: TurnEnd,
) {
  if (usage) await noteUsage({ turnId: id, runId: link.runId ?? "" }, usage);
  if (!modelAnswered) await Promise.all([releaseTurn(id), dropUsage(id)]);
  if (outcome.kind === "failed" && outcome.reason === "not_eligible") await accountObject(author.id).removePlan();
  if (outcome.kind === "changed" && !["update", "import"].includes(outcome.madeBy))
    await nameIfUnnamed(sessionId, outcome.caption?.title ?? outcome.title);
  await updateSession(sessionId);
}
