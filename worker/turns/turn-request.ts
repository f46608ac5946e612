import type { Guidance } from "../protocol/guidance.ts";
import type { TurnRequest } from "../protocol/turns.ts";
import type { AttachmentStore } from "../storage/attachment-store.ts";
import type { CodexMemory } from "../storage/session-values.ts";
import type { Stored } from "../storage/stored.ts";
import type { Turn } from "../storage/turn-queue.ts";
import type { VersionHistory } from "../storage/version-history.ts";
import type { TurnKind } from "./kinds.ts";

type Parts = {
  history: VersionHistory;
  memory: Stored<CodexMemory>;
  guidance: Stored<Guidance>;
  hasApp: boolean;
  attachments: AttachmentStore;
};

/** All that a host needs to run a turn, as things stand when it starts. */
export function requestFor(
  { history, memory, guidance, hasApp, attachments }: Parts,
  turn: Turn,
  kind: TurnKind,
): TurnRequest {
  const { mode, effort, evidence, viewport, elements = [], attachments: attached = [] } = turn.extras;
  const ids = attached.map(({ id }) => id);
  const current = history.project();
  const { project = current, upstream } = kind.request?.() ?? {};
  // Another project does not have the page that the user is on, and must not be given its cookies.
  const place = project === current ? turn : undefined;
  return {
    id: turn.id,
    project,
    text: turn.text,
    task: turn.task ?? undefined,
    visitor: turn.author?.id,
    pagePath: place?.page_path ?? undefined,
    viewId: place?.view_id ?? undefined,
    changedMeanwhile: history.titlesAfter(memory.get().seenVersionId),
    mode,
    effort,
    evidence,
    elements,
    askedAt: turn.asked_at === null ? undefined : history.commitAt(turn.asked_at),
    trails: history.trails(project),
    viewport,
    attachments: ids.map((id) => attachments.require(id)),
    earlierAttachments: attachments.recentlySent().filter(({ id }) => !ids.includes(id)),
    guidance: guidance.get(),
    hasApp,
    upstream,
  };
}
