import { SCENARIOS } from "../protocol/api/demos.ts";
import type { ElementEdit } from "../protocol/api/elements.ts";
import type { MessageAction, TurnResult } from "../protocol/api/messages.ts";
import type { Question, TurnOutcome } from "../protocol/host/turns.ts";
import type { NewMessage } from "../storage/message-log.ts";
import type { Turn } from "../storage/turn-queue.ts";
import { describeCheck } from "./check-reply.ts";
import { describeFailure } from "./failures.ts";
import type { TurnKind } from "./kinds.ts";

const MAX_SUGGESTIONS = 3;
const MAX_QUOTED_CHARS = 80;
/** Codex is told to start a plan with the word "Plan". */
const PROPOSES = /^\W*plan\b|\bplan\W*:|\bI(?: would|['’]d| propose| suggest)\b/im;

const NOTHING_CHANGED = "No files were changed.";
const BROKE_THE_APP = "That change broke the app, so the app is back at the last good version.";
const LOSS_NOT_CONFIRMED =
  "That change would remove data, and was not confirmed, so the app and its data are as they were.";
const PICK: MessageAction = { type: "pick", label: "Point at it and change it yourself" };
const CARRY_OUT: MessageAction = {
  type: "send",
  label: "Carry out this plan",
  content: "Carry out what you have just proposed.",
  mode: "change",
};
const RESOLVE: MessageAction = {
  type: "send",
  label: "Have Codex resolve it",
  content: "Update from repository, and resolve the conflicts",
  intent: { type: "update", resolve: true },
};
const DEFAULT_SUMMARY = "Changes applied. Check the preview to confirm everything looks good.";

type ReplyContext = Pick<TurnResult, "steps" | "usage"> & {
  turn: Turn;
  kind: TurnKind;
  withdrawn: boolean;
  versionId: number | undefined;
  /** Returns the scenarios that this session could still apply. It is called only when they are offered. */
  openScenarios: () => string[];
  /** This is the id of the version that the app is at. */
  currentId: number;
};

const suggestions = (names: string[]): MessageAction[] =>
  SCENARIOS.filter(({ name }) => names.includes(name))
    .slice(0, MAX_SUGGESTIONS)
    .map(({ name, title, prompt }) => ({
      type: "send",
      label: title,
      content: prompt,
      intent: { type: "scenario", name },
    }));

function askWhichPlace({ from, to, total, places, isOutsideSelection }: Extract<TurnOutcome, { kind: "which_place" }>) {
  const choice = (label: string, content: string, chosen: "all" | string[]): MessageAction => ({
    type: "send",
    label,
    content,
    intent: { type: "replace_text", from, to, places: chosen },
  });
  const subject = isOutsideSelection ? `“${from}” is not in what you selected. It` : `“${from}”`;
  const choices = places.map(({ id, label }) => choice(label, label, [id]));
  if (total === 1) return { content: `${subject} appears in one place. Should it change there?`, actions: choices };
  const shown = places.length < total ? ` Here are the first ${places.length}.` : "";
  return {
    content: `${subject} appears in ${total} places.${shown} Which one should change, or all of them?`,
    actions: [...choices, choice(`All ${total} places`, "All of them", "all")],
  };
}

/** An answer stays in the mode of the request that led to the question. */
const answerChoices = (questions: Question[], { extras: { mode } }: Turn): MessageAction[] =>
  questions.flatMap(({ title, options }) =>
    options.map((label) => ({
      type: "send",
      label,
      content: questions.length > 1 ? `${title} ${label}` : label,
      mode,
    })),
  );

const withQuestions = (text: string, questions: Question[]) =>
  [text, ...questions.map(({ title }) => title).filter((title) => !text.includes(title))].join("\n\n").trim();

function replyWithoutChange(
  { madeBy, reply, questions = [] }: Extract<TurnOutcome, { kind: "unchanged" }>,
  turn: Turn,
) {
  const text = withQuestions(reply, questions);
  const choices = questions.length > 0 ? answerChoices(questions, turn) : undefined;
  if (turn.extras.mode === "ask")
    return { content: text || NOTHING_CHANGED, actions: choices ?? (PROPOSES.test(text) ? [CARRY_OUT] : undefined) };
  // We say ourselves that nothing changed, since the model's own words may claim a change.
  return { content: madeBy === "codex" ? `${text}\n\n${NOTHING_CHANGED}`.trim() : text, actions: choices };
}

function scopeChoices(edit: ElementEdit, text: string): MessageAction[] {
  return [
    {
      type: "send",
      label: "Change them all",
      content: `${text}, everywhere`,
      intent: { ...edit, scope: "everywhere" },
    },
    {
      type: "send",
      label: "Only this one, with Codex",
      content: `${text}, in this one place only`,
      intent: { ...edit, scope: "only_here" },
    },
  ];
}

/** Returns the one message that ends a turn. */
export function replyTo(outcome: TurnOutcome, context: ReplyContext): NewMessage {
  const reply = describeOutcome(outcome, context);
  const notes = ("notes" in outcome && outcome.notes) || [];
  const { steps, usage } = context;
  const notes_at = notes.length > 0 ? reply.content.length : undefined;
  const result = reply.result && { ...reply.result, steps, usage, notes_at };
  return { ...reply, content: [reply.content, ...notes].join("\n\n"), result };
}

function describeOutcome(
  outcome: TurnOutcome,
  { turn, kind, withdrawn, versionId, openScenarios, currentId }: ReplyContext,
): NewMessage {
  const request =
    turn.text.length > MAX_QUOTED_CHARS ? `${turn.text.slice(0, MAX_QUOTED_CHARS).toWellFormed()}…` : turn.text;
  const answers = { message_id: turn.message_id ?? undefined, request: withdrawn ? undefined : request || undefined };
  const { scenario } = kind;
  switch (outcome.kind) {
    case "changed": {
      const { summary, madeBy: made_by, files, questions = [] } = outcome;
      const result = {
        ...answers,
        kind: outcome.kind,
        made_by,
        version_id: versionId,
        files,
        scenario,
        switched_project: made_by === "import" || undefined,
      };
      const actions = questions.length > 0 ? answerChoices(questions, turn) : undefined;
      return { role: "assistant", content: withQuestions(summary || DEFAULT_SUMMARY, questions), result, actions };
    }
    case "set_aside":
      return {
        role: "system",
        content: `${outcome.losesData ? LOSS_NOT_CONFIRMED : BROKE_THE_APP} The attempt is kept in the history as version ${versionId}.`,
        result: { ...answers, kind: "failed", attempt_version_id: versionId },
        actions: [{ type: "retry", label: "Try again", turn_id: turn.id }],
      };
    case "checked": {
      const { content, actions, isBroken } = describeCheck(currentId, outcome.verdict);
      return isBroken
        ? { role: "system", content, actions, result: { ...answers, kind: "failed" } }
        : { role: "assistant", content, result: { ...answers, kind: "unchanged" } };
    }
    case "unchanged": {
      const result = { ...answers, kind: outcome.kind, made_by: outcome.madeBy };
      return { role: "assistant", ...replyWithoutChange(outcome, turn), result };
    }
    case "described":
      return {
        role: "assistant",
        content: outcome.draft
          ? "The pull request is drafted. Nothing is sent until you have read it, under Export."
          : "Codex gave no usable draft, so the description is put together from your versions.",
        result: { ...answers, kind: "unchanged" },
      };
    case "reviewed": {
      const count = outcome.findings?.length;
      const found = count
        ? `has ${count === 1 ? "one suggestion" : `${count} suggestions`}, under Export`
        : "found nothing to mend";
      const content = count === undefined ? "Codex gave no usable review." : `Codex read the changes, and ${found}.`;
      return { role: "assistant", content, result: { ...answers, kind: "unchanged" } };
    }
    case "undo_conflict": {
      if (kind.undoesTeamsCommits?.()) {
        const content =
          "Later changes build on your team's commits, so those cannot be taken out. Nothing was changed. To go back, restore an earlier version.";
        return { role: "assistant", content, result: { ...answers, kind: "question" } };
      }
      const content = `Undo this earlier change, and keep everything that came after it: ${kind.target?.title ?? turn.text}`;
      const intent = kind.target && ({ type: "take_out", version_id: kind.target.versionId } as const);
      return {
        role: "assistant",
        content: "Later changes build on that one, so it cannot simply be taken out. Nothing was changed.",
        result: { ...answers, kind: "question" },
        actions: [{ type: "send", label: "Have Codex undo it", content, intent }],
      };
    }
    case "refused":
      return { role: "assistant", content: outcome.why, result: { ...answers, kind: "question" } };
    case "update_conflict":
      return {
        role: "assistant",
        content: `Your team changed the same places as you did, in ${outcome.files.join(", ")}. Nothing was changed.`,
        result: { ...answers, kind: "question" },
        actions: [RESOLVE],
      };
    case "which_place":
      return { role: "assistant", ...askWhichPlace(outcome), result: { ...answers, kind: "question" } };
    case "changes_more":
      return {
        role: "assistant",
        content: `${outcome.warning} Nothing has been changed yet.`,
        result: { ...answers, kind: "question" },
        actions: scopeChoices(outcome.edit, turn.text),
      };
    case "stopped":
      return {
        role: "system",
        content: withdrawn
          ? `Withdrawn before it ran: ${request}`
          : "Stopped. Your app is as it was before this request.",
        result: { ...answers, kind: outcome.kind },
        actions: [{ type: "retry", label: "Run it again", turn_id: turn.id }],
      };
    case "failed": {
      const { content, actions, kept } = describeFailure(outcome, turn.id, turn.extras.mode);
      if (!kept) return { role: "system", content, actions, result: { ...answers, kind: "failed" } };
      const canPick = turn.extras.mode !== "ask" && !kind.hidesPickerHint && outcome.miss?.type !== "not_safe_in_place";
      const offered = [
        ...actions,
        ...(canPick ? [PICK] : []),
        ...suggestions(openScenarios().filter((name) => name !== scenario)),
      ];
      return { role: "assistant", content, actions: offered, result: { ...answers, kind: "kept" } };
    }
  }
}
