import type { SessionApp } from "../apps/session-app.ts";
import type { PullDrafts } from "../export/pull-drafts.ts";
import type { Updates } from "../export/updates.ts";
import type { ServerControl } from "../host/server-control.ts";
import type { ProjectStore } from "../projects/project-store.ts";
import type { BlobRef } from "../protocol/checkpoints.ts";
import type { InPlaceEdit } from "../protocol/elements.ts";
import type { Message } from "../protocol/messages.ts";
import type { ImportRequest, TurnOutcome, TurnRequest } from "../protocol/turns.ts";
import type { Turn } from "../storage/turn-queue.ts";
import type { VersionHistory } from "../storage/version-history.ts";
import { describeFailure } from "./failures.ts";

const STARTS_AFRESH =
  "This project starts with settings of its own. The earlier project's variables and data stay with it, and come back when you restore one of its versions.";

/** All that sets one kind of turn apart from a plain request. */
export type TurnKind = {
  /** What it adds to the host's request. */
  request?(): Partial<Pick<TurnRequest, "project" | "upstream">>;
  /** Runs in the transaction that records its version. Returns notes for the reply. */
  recorded?(versionId: number, outcome: Extract<TurnOutcome, { kind: "changed" }>): string[];
  /** Runs once its end is stored, whatever the outcome. */
  ended?(outcome: TurnOutcome, reply: Message | undefined): void;
  /** The version that it restores or undoes. */
  target?: { versionId: number; title: string };
  scenario?: string;
  /** The edit that is sent again once the user has chosen how far it reaches. */
  edit?: InPlaceEdit;
  /** Pointing at the page is no other way to do it. */
  isBeyondPointing?: true;
};

type Parts = {
  history: Pick<VersionHistory, "projectAfter">;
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

export function kindOf(parts: Parts, { task, message_id }: Turn): TurnKind {
  const { history, updates, app } = parts;
  switch (task?.type) {
    case "import":
      return importTurn(parts, task.request);
    case "restore":
    case "undo": {
      const made = { made_by: task.type, target: task.versionId };
      return { target: task, request: () => ({ project: history.projectAfter(made) }) };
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
        ended: ({ kind }) => (kind === "changed" || kind === "unchanged") && parts.discard(task.checkpoint.bundle),
      };
    case "set_up":
      return { isBeyondPointing: true };
    case "scenario":
      return { scenario: task.name };
    case "edit_text":
    case "edit_style":
      return { edit: task };
    case "replace_text":
    case "check":
      return {};
    case undefined:
      // Only an import has no message, so this is one whose task no longer decodes.
      return message_id === null ? importTurn(parts) : {};
  }
}
