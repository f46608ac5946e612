import type { Changes } from "../changes/changes.ts";
import { verdictText } from "../protocol/common/verdict-text.ts";
import type { TurnAssignment } from "../protocol/host/turns.ts";
import type { AttachmentStore } from "../storage/attachment-store.ts";
import type { CodexMemory } from "../storage/session-values.ts";
import type { Stored } from "../storage/stored.ts";
import type { Turn } from "../storage/turn-queue.ts";
import type { VersionHistory } from "../storage/version-history.ts";
import type { TurnKind } from "./kinds.ts";

const MAX_CHANGES_TOLD = 15;

type Deps = {
  changes: Pick<Changes, "list">;
  history: VersionHistory;
  memory: Stored<CodexMemory>;
  attachments: AttachmentStore;
};

/** An attempt that was set aside counts too, since the next request is often about it. */
function lastVerdict(history: VersionHistory): string | undefined {
  const verdict = history.newestVerdict();
  return verdict && Object.values(verdictText(verdict)).filter(Boolean).join(" · ");
}

/** Returns all that a host needs to run a turn, as of the moment that it starts. */
export function requestFor(
  { history, changes, memory, attachments }: Deps,
  turn: Turn,
  kind: TurnKind,
): TurnAssignment {
  const { mode, effort, evidence, viewport, steps, elements = [], attachments: attached = [] } = turn.extras;
  const ids = attached.map(({ id }) => id);
  return {
    id: turn.id,
    text: turn.text,
    task: turn.task ?? undefined,
    visitor: turn.author.id,
    pagePath: turn.page_path ?? undefined,
    viewId: turn.view_id ?? undefined,
    changedMeanwhile: history.titlesAfter(memory.get().seenVersionId),
    changes: changes
      .list()
      .slice(-MAX_CHANGES_TOLD)
      .map(({ id, title, versions }) => ({
        id,
        title,
        commits: versions.map(({ checkpoint }) => checkpoint.commit),
        files: [...new Set(versions.flatMap(({ files }) => files))],
        isByCodex: versions[0]?.made_by === "codex",
      })),
    steps,
    mode,
    effort,
    evidence,
    elements,
    askedAt: turn.asked_at === null ? undefined : history.commitAt(turn.asked_at),
    lastVerdict: lastVerdict(history),
    viewport,
    attachments: ids.map((id) => attachments.require(id)),
    earlierAttachments: attachments.recentlySent().filter(({ id }) => !ids.includes(id)),
    ...kind.request?.(),
  };
}
