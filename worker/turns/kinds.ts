import type { SessionApp } from "../apps/session-app.ts";
import type { SessionImport } from "../apps/session-import.ts";
import { adoptDirection, droppedBy } from "../changes/adoption.ts";
import type { Changes } from "../changes/changes.ts";
import { OTHER_BASE, teamsCommitsIn } from "../changes/lineage.ts";
import type { PullDrafts } from "../export/pull-drafts.ts";
import type { Updates } from "../export/updates.ts";
import { inBackground } from "../lib/log.ts";
import type { StoredAppData } from "../projects/stored-app-data.ts";
import type { Caption, Origin } from "../protocol/api/changes.ts";
import type { Message } from "../protocol/api/messages.ts";
import type { BlobRef } from "../protocol/host/checkpoints.ts";
import type { ImportTask, TurnAssignment, TurnOutcome } from "../protocol/host/turns.ts";
import type { Turn } from "../storage/turn-queue.ts";
import type { VersionHistory } from "../storage/version-history.ts";
import { describeFailure } from "./failures.ts";

/** Holds everything in which one kind of turn differs from a plain request. */
export type TurnKind = {
  /** Returns why the turn must not run, if anything forbids it when it reaches the front of the queue. */
  refusal?(): string | undefined;
  /** Tells whether the turn undoes a move of the base, which Codex cannot do by editing files. */
  undoesTeamsCommits?(): boolean;
  /** Returns the fields that this kind adds to the host's request. */
  request?(): Partial<Pick<TurnAssignment, "upstream" | "task">>;
  /** Returns what the turn's version is made from, and what it is about, where the host does not know that. */
  origin?(): Origin;
  caption?(): Caption | undefined;
  /** Runs in the transaction that records the turn's version. */
  recorded?(outcome: Extract<TurnOutcome, { kind: "changed" }>): void;
  /** Runs once the turn's end is stored, whatever the outcome. */
  ended?(outcome: TurnOutcome, reply: Message | undefined): void;
  /** This is the version that the turn restores or undoes. */
  target?: { versionId: number; title: string };
  scenario?: string;
  /** This is set if the user could not do the same by pointing at the page. */
  hidesPickerHint?: true;
};

type Deps = {
  sessionId: string;
  history: Pick<VersionHistory, "upTo" | "add" | "idOfCommit" | "checkpoints">;
  changes: Changes;
  importing: Pick<SessionImport, "record" | "finish" | "abandon">;
  appData: Pick<StoredAppData, "replace">;
  updates: Pick<Updates, "upstream" | "notePulled" | "forgetToken">;
  drafts: Pick<PullDrafts, "keepProse" | "keepReview">;
  app: Pick<SessionApp, "updatedTo">;
  discard(blob: BlobRef): void;
  erase(blob: BlobRef): void;
};

function importTurn({ sessionId, importing, appData, erase }: Deps, task?: ImportTask): TurnKind {
  const zip = task?.request.kind === "zip" ? task.request : undefined;
  return {
    recorded({ imported, checkpoint, title }) {
      if (imported) importing.record({ ...imported, checkpoint, title, fileName: zip?.fileName, appId: task?.appId });
      appData.replace(undefined);
    },
    ended(outcome) {
      // A zip may hold .env files, which are kept only encrypted.
      if (zip) erase(zip.file);
      if (outcome.kind === "changed") return inBackground(sessionId, importing.finish());
      importing.abandon(outcome.kind === "failed" ? describeFailure(outcome, "").content : "The import was stopped.");
    },
  };
}

function whyNotUndone(history: Pick<VersionHistory, "upTo">, versionId: number) {
  if (teamsCommitsIn(history.upTo(), versionId) !== "built_on") return undefined;
  return `Version ${versionId} changed which of your team's commits the app has, and that has changed again since. Undoing it alone could remove their work from the repository, so nothing was changed. To go back, restore an earlier version.`;
}

export function kindOf(deps: Deps, { task, message_id }: Turn): TurnKind {
  const { history, changes, updates, drafts, app } = deps;
  switch (task?.type) {
    case "import":
      return importTurn(deps, task);
    case "restore":
      return { target: task };
    case "undo": {
      const corrections = () =>
        changes.correctionsOf(task.versionId).map(({ id, checkpoint }) => ({ id, commit: checkpoint.commit }));
      return {
        target: task,
        request: () => ({
          task: { ...task, corrections: corrections(), isUndone: changes.undoneIds().has(task.versionId) },
        }),
        origin: () => ({ corrections: corrections().map(({ id }) => id) }),
        refusal: () => whyNotUndone(history, task.versionId),
        undoesTeamsCommits: () => teamsCommitsIn(history.upTo(), task.versionId) !== "none",
      };
    }
    case "take_out":
      return {
        caption() {
          const change = changes.list().find(({ versions }) => versions.some(({ id }) => id === task.version_id));
          return change && { corrects: change.versions[0]?.checkpoint.commit, removes: change.id === task.version_id };
        },
      };
    case "update":
      return {
        hidesPickerHint: true,
        request: () => ({ upstream: updates.upstream() }),
        recorded: ({ pulled }) => pulled && updates.notePulled(pulled),
        ended(outcome, reply) {
          if (outcome.kind === "changed" && outcome.upstream) app.updatedTo(outcome.upstream);
          // The token is kept if the reply has a button, since that runs the update again.
          if (!reply?.actions?.length) updates.forgetToken();
        },
      };
    case "describe":
      return {
        hidesPickerHint: true,
        ended: (outcome) => outcome.kind === "described" && drafts.keepProse(task.selection, outcome.draft),
      };
    case "review":
      return {
        hidesPickerHint: true,
        ended: (outcome) => outcome.kind === "reviewed" && drafts.keepReview(task.selection, outcome.findings),
      };
    case "specs":
      return {
        hidesPickerHint: true,
        caption: () => ({ corrects: task.corrects, specs: task.tests.map(({ id }) => id) }),
      };
    case "adopt":
      return {
        hidesPickerHint: true,
        refusal: () => (changes.lineage()?.base.commit === task.base ? undefined : OTHER_BASE),
        request: () => ({ task: { ...task, versions: undefined, dropped: droppedBy(changes, task) } }),
        origin: () => adoptDirection(history, task),
        ended({ kind }) {
          const { bundle } = task.checkpoint;
          // The bundle is kept after a failure, because a retry needs it.
          const isDone = kind === "changed" || kind === "unchanged";
          if (isDone && !history.checkpoints().some((each) => each.bundle.id === bundle.id)) deps.discard(bundle);
        },
      };
    case "set_up":
      return { hidesPickerHint: true };
    case "scenario":
      return { scenario: task.name };
    case "edit_text":
    case "edit_style":
    case "replace_in_selection":
    case "replace_text":
    case "check":
      return {};
    case undefined:
      // Only an import has no message, so a turn without one is an import whose task no longer decodes.
      return message_id === null ? importTurn(deps) : {};
  }
}
