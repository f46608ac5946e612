import type { SessionApp } from "../apps/session-app.ts";
import { OTHER_BASE, teamsCommitsIn, traceLineage } from "../export/lineage.ts";
import type { PullDrafts } from "../export/pull-drafts.ts";
import type { Updates } from "../export/updates.ts";
import type { ServerControl } from "../host/server-control.ts";
import type { ProjectStore } from "../projects/project-store.ts";
import type { BlobRef } from "../protocol/checkpoints.ts";
import type { Message } from "../protocol/messages.ts";
import type { ImportRequest, TurnOutcome, TurnRequest } from "../protocol/turns.ts";
import type { Turn } from "../storage/turn-queue.ts";
import type { VersionHistory } from "../storage/version-history.ts";
import { describeFailure } from "./failures.ts";

const STARTS_AFRESH =
  "This project starts with settings of its own. The earlier project's variables and data stay with it, and come back when you restore one of its versions.";

/** All that sets one kind of turn apart from a plain request. */
export type TurnKind = {
  /** Says why it must not run, as things stand when its turn has come. */
  refusal?(): string | undefined;
  /** Undoing it moves the base, which Codex cannot do by editing files. */
  undoesTeamsCommits?(): boolean;
  /** What it adds to the host's request. */
  request?(): Partial<Pick<TurnRequest, "project" | "upstream">>;
  /** Runs in the transaction that records its version. Returns notes for the reply. */
  recorded?(versionId: number, outcome: Extract<TurnOutcome, { kind: "changed" }>): string[];
  /** Runs once its end is stored, whatever the outcome. */
  ended?(outcome: TurnOutcome, reply: Message | undefined): void;
  /** The version that it restores or undoes. */
  target?: { versionId: number; title: string };
  scenario?: string;
  /** Pointing at the page is no other way to do it. */
  isBeyondPointing?: true;
};

type Parts = {
  history: Pick<VersionHistory, "projectAfter" | "upTo">;
  projects: Pick<ProjectStore, "settleImport" | "forgetImport">;
  server: Pick<ServerControl, "control" | "showImport">;
  updates: Pick<Updates, "upstream" | "forgetToken">;
  drafts: Pick<PullDrafts, "keepCodexDraft">;
  app: Pick<SessionApp, "settleSoon" | "updatedTo">;
  discard(blob: BlobRef): void;
};

function importTurn({ history, projects, server, app, discard }: Parts, request?: ImportRequest): TurnKind {
  return {
    request: () => ({ project: history.projectAfter({ made_by: "import" }) }),
    recorded: (id, { imported }) => (projects.settleImport(id, imported?.root ?? null) ? [STARTS_AFRESH] : []),
    ended(outcome) {
      projects.forgetImport();
      app.settleSoon();
      if (request?.kind === "zip") discard(request.file);
      if (outcome.kind === "changed") server.control("restart");
      const failure = outcome.kind === "failed" ? describeFailure(outcome, "").content : "The import was stopped.";
      server.showImport({ error: outcome.kind === "changed" ? undefined : failure });
    },
  };
}

function whyNotUndone(history: Pick<VersionHistory, "upTo">, versionId: number) {
  if (teamsCommitsIn(history.upTo(), versionId) !== "built_on") return undefined;
  return `Version ${versionId} changed which of your team's commits the app has, and that has changed again since. Undoing it alone could remove their work from the repository, so nothing was changed. To go back, restore an earlier version.`;
}

export function kindOf(parts: Parts, { task, message_id }: Turn): TurnKind {
  const { history, updates, app } = parts;
  switch (task?.type) {
    case "import":
      return importTurn(parts, task.request);
    case "restore":
    case "undo": {
      const made = { made_by: task.type, target: task.versionId };
      const goingBack = { target: task, request: () => ({ project: history.projectAfter(made) }) };
      if (task.type === "restore") return goingBack;
      return {
        ...goingBack,
        refusal: () => whyNotUndone(history, task.versionId),
        undoesTeamsCommits: () => teamsCommitsIn(history.upTo(), task.versionId) !== "none",
      };
    }
    case "update":
      return {
        isBeyondPointing: true,
        request: () => ({ upstream: updates.upstream() }),
        ended(outcome, reply) {
          if (outcome.kind === "changed" && outcome.upstream) app.updatedTo(outcome.upstream);
          // A reply's button runs the update again, and needs its token.
          if (!reply?.actions?.length) updates.forgetToken();
        },
      };
    case "describe":
      return {
        isBeyondPointing: true,
        ended: (outcome) => outcome.kind === "described" && parts.drafts.keepCodexDraft(task.net.head, outcome.draft),
      };
    case "adopt":
      // A failed turn can be run again, and then needs the file.
      return {
        isBeyondPointing: true,
        refusal: () => (traceLineage(history.upTo())?.base === task.base ? undefined : OTHER_BASE),
        ended: ({ kind }) => (kind === "changed" || kind === "unchanged") && parts.discard(task.checkpoint.bundle),
      };
    case "set_up":
      return { isBeyondPointing: true };
    case "scenario":
      return { scenario: task.name };
    case "edit_text":
    case "edit_style":
    case "replace_in_selection":
    case "replace_text":
    case "check":
      return {};
    case undefined:
      // Only an import has no message, so this is one whose task no longer decodes.
      return message_id === null ? importTurn(parts) : {};
  }
}
