import type { SessionApp } from "../apps/session-app.ts";
import type { SessionImport } from "../apps/session-import.ts";
import type { TestSuite } from "../apps/test-suite.ts";
import { OTHER_BASE, teamsCommitsIn, traceLineage } from "../export/lineage.ts";
import type { PullDrafts } from "../export/pull-drafts.ts";
import type { Updates } from "../export/updates.ts";
import { inBackground } from "../lib/log.ts";
import type { StoredAppData } from "../projects/stored-app-data.ts";
import type { TestChanges } from "../protocol/api/acceptance-tests.ts";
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
  request?(): Pick<TurnAssignment, "upstream">;
  /** Returns what the turn's version does to the tests, where the host does not know that. */
  tests?(): TestChanges;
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
  history: Pick<VersionHistory, "upTo">;
  importing: Pick<SessionImport, "record" | "finish" | "abandon">;
  appData: Pick<StoredAppData, "replace">;
  updates: Pick<Updates, "upstream" | "forgetToken">;
  drafts: Pick<PullDrafts, "keepProse">;
  app: Pick<SessionApp, "updatedTo">;
  tests: Pick<TestSuite, "replacedBy">;
  discard(blob: BlobRef): void;
};

function importTurn({ sessionId, importing, appData, discard }: Deps, task?: ImportTask): TurnKind {
  const zip = task?.request.kind === "zip" ? task.request : undefined;
  return {
    recorded({ imported, checkpoint, title }) {
      if (imported) importing.record({ ...imported, checkpoint, title, fileName: zip?.fileName, appId: task?.appId });
      appData.replace(undefined);
    },
    ended(outcome) {
      if (zip) discard(zip.file);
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
  const { history, updates, app } = deps;
  switch (task?.type) {
    case "import":
      return importTurn(deps, task);
    case "restore":
      return { target: task };
    case "undo":
      return {
        target: task,
        refusal: () => whyNotUndone(history, task.versionId),
        undoesTeamsCommits: () => teamsCommitsIn(history.upTo(), task.versionId) !== "none",
      };
    case "update":
      return {
        hidesPickerHint: true,
        request: () => ({ upstream: updates.upstream() }),
        ended(outcome, reply) {
          if (outcome.kind === "changed" && outcome.upstream) app.updatedTo(outcome.upstream);
          // The token is kept if the reply has a button, since that runs the update again.
          if (!reply?.actions?.length) updates.forgetToken();
        },
      };
    case "describe":
      return {
        hidesPickerHint: true,
        ended: (outcome) => outcome.kind === "described" && deps.drafts.keepProse(task.net.head, outcome.draft),
      };
    case "adopt":
      // The bundle is kept after a failure, because a retry needs it.
      return {
        hidesPickerHint: true,
        refusal: () => (traceLineage(history.upTo())?.base === task.base ? undefined : OTHER_BASE),
        tests: () => deps.tests.replacedBy(task.tests ?? []),
        ended: ({ kind }) => (kind === "changed" || kind === "unchanged") && deps.discard(task.checkpoint.bundle),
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
