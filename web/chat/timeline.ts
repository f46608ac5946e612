import type { Snapshot } from "valtio/vanilla";
import type { Message, MessageAction } from "../../worker/protocol/api/messages.ts";
import type { RevisedCheck, VersionCheck } from "../../worker/protocol/api/verdicts.ts";
import { isWorthCheckingAgain } from "../../worker/protocol/common/verdict-text.ts";
import { type ChatState, unlessOwn } from "./chat-state.ts";
import { CHAT_TEXT, isNoise, saysDone } from "./wording.ts";

export interface TimelineEntry
  extends Snapshot<
    Pick<
      Message,
      | "role"
      | "content"
      | "result"
      | "actions"
      | "mode"
      | "elements"
      | "attachments"
      | "evidence"
      | "ask"
      | "answers"
      | "author"
    >
  > {
  id?: string;
  /** This is the answer to the entry's `ask`. */
  answer?: string | undefined;
  /** The key is the same before and after the server acknowledges a message. */
  key: string;
  createdAt: string;
  delivery?: "sending" | "failed" | "queued";
  /** This names the turn to withdraw, while it is queued. */
  queuedTurnId?: string;
}

const ROLE_ORDER = { user: 0, assistant: 1, system: 2 };

const byTimeThenRole = (a: Message, b: Message) =>
  Date.parse(a.created_at) - Date.parse(b.created_at) || ROLE_ORDER[a.role] - ROLE_ORDER[b.role] || a.seq - b.seq;

const isNewer = (check: VersionCheck = {}, than: VersionCheck = {}) =>
  (check.check_revision ?? 0) > (than.check_revision ?? 0);

/** Merges by id, never by text. Only a reply's check ever changes, so the copy with the newer check wins. */
export function mergeMessages(known: readonly Message[], incoming: readonly Message[]): Message[] {
  const byId = new Map(known.map((message) => [message.id, message]));
  for (const message of incoming) {
    const held = byId.get(message.id);
    if (!held || isNewer(message.result, held.result)) byId.set(message.id, message);
  }
  return [...byId.values()].sort(byTimeThenRole);
}

export function withCheck(known: readonly Message[], { version_id, ...check }: RevisedCheck): Message[] {
  return known.map((message) => {
    const { result } = message;
    const isItsReply = result && (result.version_id ?? result.attempt_version_id) === version_id;
    return isItsReply && isNewer(check, result) ? { ...message, result: { ...result, ...check } } : message;
  });
}

/** Only a remark is judged by its wording. That is a guess, so it never applies to a user's message or a reply. */
export const isRemark = (message: Snapshot<Message>) =>
  message.role !== "user" && !message.result && !message.ask && !message.answers;

const isHidden = (message: Snapshot<Message>) =>
  isRemark(message) && (isNoise(message.content) || saysDone(message.content));

type Sources = Snapshot<Pick<ChatState, "stored" | "pending" | "notes" | "turns" | "ownId">>;

const answersIn = ({ stored, pending }: Sources) =>
  new Map([...stored, ...pending].map(({ answers, content }) => [answers, content]));

/** Returns the ids of the questions that the running turn waits for. Any left open go into the turn's reply. */
function openQuestions(sources: Sources): string[] {
  const { stored, turns } = sources;
  const answers = answersIn(sources);
  const asked = stored.filter(({ ask }) => ask?.kind === "question" && ask.turn_id === turns?.turn?.id);
  return asked.map(({ id }) => id).filter((id) => !answers.has(id));
}

/** Returns the question that the composer's text answers. Only a turn's author can answer it. */
export const openQuestion = (sources: Sources): string | undefined =>
  unlessOwn(sources, sources.turns?.turn?.author) ? undefined : openQuestions(sources)[0];

export function timeline(sources: Sources): TimelineEntry[] {
  const { stored, pending, notes, turns } = sources;
  const answers = answersIn(sources);
  const open = openQuestions(sources);
  // The answer to a form shows in that form's place.
  const isSpent = ({ id, role, ask, answers: to }: Snapshot<Message>) =>
    ask?.kind === "question" ? !answers.has(id) && !open.includes(id) : to !== undefined && role !== "user";
  const queued = new Map(turns?.queued.map((turn) => [turn.message_id, turn.id]));
  const notesAfter = (id: string | null): TimelineEntry[] =>
    notes.filter((note) => note.follows === id).map((note) => ({ ...note, key: note.id }));

  const entries = notesAfter(null);
  for (const message of stored) {
    if (!isHidden(message) && !isSpent(message)) {
      const { role, created_at: createdAt } = message;
      const key = role === "user" && message.request_id ? `request:${message.request_id}` : message.id;
      const delivery = queued.has(message.id) ? "queued" : undefined;
      entries.push({
        ...message,
        author: unlessOwn(sources, message.author),
        key,
        createdAt,
        delivery,
        queuedTurnId: queued.get(message.id),
        answer: answers.get(message.id),
      });
    }
    entries.push(...notesAfter(message.id));
  }
  for (const { requestId, failed, ...message } of pending) {
    entries.push({
      key: `request:${requestId}`,
      role: "user",
      ...message,
      delivery: failed ? "failed" : "sending",
    });
  }

  const unsent = pending.findLast(({ failed }) => failed);
  if (unsent) {
    entries.push({
      key: "trouble",
      role: "assistant",
      content: CHAT_TEXT.troubleConnecting,
      createdAt: unsent.createdAt,
    });
  }
  return entries;
}

/** Returns the replies whose buttons still work: their request was not run since, nor their question answered. */
export function openReplies(entries: TimelineEntry[]): Set<TimelineEntry> {
  const open = new Map<string | undefined, TimelineEntry>();
  for (const entry of entries) {
    const { role, result, answers } = entry;
    if (result?.switched_project) open.clear();
    if (result) open.delete(result.message_id);
    if (result && entry.actions) open.set(result.message_id, entry);
    if (role !== "user") continue;
    const answered = answers && [...open.values()].findLast(({ id }) => id === answers);
    if (answered) open.delete(answered.result?.message_id);
  }
  return new Set(open.values());
}

/** Tells whether a button answers its reply, as opposed to being a suggestion. */
export const isChoice = (
  action: Snapshot<MessageAction>,
): action is Snapshot<Extract<MessageAction, { type: "send" }>> =>
  action.type === "send" && action.intent?.type !== "scenario";

/** Returns the request to quote above a reply, if it would otherwise be unclear which one is meant. */
export function requestToQuote({ result }: TimelineEntry, previous: TimelineEntry | undefined) {
  const followsIt = previous?.id === result?.message_id || previous?.ask;
  return result?.kind === "kept" || result?.kind === "stopped" || !followsIt ? result?.request : undefined;
}

/** The log counts from 1, with no gaps. */
export const hasEarlier = (stored: Snapshot<Message[]>) => (stored[0]?.seq ?? 1) > 1;

export const isImport = ({ result }: Snapshot<Message>) => result?.kind === "changed" && result.made_by === "import";

export const latestChange = (stored: Snapshot<Message[]>) =>
  stored.findLast(({ result }) => result?.kind === "changed");

/** Returns the most recent picture of the current project. */
export function lastPictured(stored: Snapshot<Message[]>) {
  const changes = stored.flatMap(({ result }) => (result?.kind === "changed" ? [result] : []));
  const last = changes.findLast((each) => each.pictures?.length || each.made_by === "import" || each.switched_project);
  const { version_id: versionId, pictures: [picture] = [] } = last ?? {};
  return versionId && picture ? { versionId, pictureId: picture.after } : undefined;
}

/** Returns the current version if it has not passed. An import or other switch of project has no change to check. */
export function toCheckAgain(stored: Snapshot<Message[]>) {
  const reply = latestChange(stored);
  const { version_id, verdict, made_by, switched_project } = reply?.result ?? {};
  if (!reply || version_id === undefined || made_by === "import" || switched_project) return undefined;
  return isWorthCheckingAgain(verdict) ? { replyId: reply.id, versionId: version_id } : undefined;
}

/** A restore or an undo may have removed any earlier scenario, so all are then offered again. */
export function scenariosLeft(
  { stored, openScenarios }: Snapshot<Pick<ChatState, "stored" | "openScenarios">>,
  all: string[],
) {
  let open = new Set(openScenarios);
  for (const { result } of stored) {
    if (result?.kind !== "changed") continue;
    if (result.made_by === "restore" || result.made_by === "undo") open = new Set(all);
    if (result.scenario) open.delete(result.scenario);
  }
  return open;
}

/** Returns the scenarios that already have a button under the newest reply. */
export function scenariosInNewestReply(stored: Snapshot<Message[]>) {
  const actions = stored.findLast(({ role }) => role !== "user")?.actions ?? [];
  return new Set(
    actions.flatMap((action) =>
      action.type === "send" && action.intent?.type === "scenario" ? [action.intent.name] : [],
    ),
  );
}
