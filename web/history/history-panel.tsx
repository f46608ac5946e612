import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { useNavigate } from "react-router";
import type { PreviewLocation } from "../../worker/protocol/api/messages.ts";
import type { VersionVerb } from "../../worker/protocol/api/sessions.ts";
import { currentOf } from "../../worker/protocol/api/sessions.ts";
import type { FixRequest } from "../../worker/protocol/common/fix-request.ts";
import { appsApi } from "../lib/api/apps.ts";
import { versionsApi } from "../lib/api/versions.ts";
import { errorText, hasCode } from "../lib/api-error.ts";
import { appQuery, detectionQuery, refetchApps, versionsQuery } from "../lib/queries.ts";
import { Button } from "../ui/button.tsx";
import { ConfirmDialog } from "../ui/confirm-dialog.tsx";
import { Notice } from "../ui/notice.tsx";
import { Sheet } from "../ui/sheet.tsx";
import { Loading } from "../ui/spinner.tsx";
import { toast } from "../ui/toasts.tsx";
import { useNow } from "../ui/use-now.ts";
import { VersionItem } from "./version-item.tsx";
import { type HistoryVerb, offeredVersions, pairFor } from "./versions.ts";

const PAGE_SIZE = 40;
const FAILURES: Record<HistoryVerb, string> = {
  restore: "Failed to restore that version. Please try again.",
  undo: "Failed to undo that change. Please try again.",
  check: "Failed to check that version. Please try again.",
  fork: "Failed to copy that version. Please try again.",
  base: "Failed to mark that version. Please try again.",
};

interface HistoryPanelProps {
  sessionId: string;
  appId: string | null;
  shareLocation(): PreviewLocation;
  /** Returns whether the chat holds this action back, as it does while Ask is on. */
  hold(verb: VersionVerb, versionId: number): boolean;
  onPublish(versionId: number): void;
  /** Opens the chat, which reports how a restore, an undo or a check went. */
  onShowChat(): void;
  onFix(request: FixRequest): void;
  onClose(): void;
}

export function HistoryPanel({
  sessionId,
  appId,
  shareLocation,
  hold,
  onPublish,
  onShowChat,
  onFix,
  onClose,
}: HistoryPanelProps) {
  const navigate = useNavigate();
  const now = useNow(60_000);
  const { data: all = [], error, isPending, refetch } = useQuery(versionsQuery(sessionId));
  const versions = offeredVersions(all);
  const isStatic = useQuery({ ...detectionQuery(sessionId), enabled: false }).data?.is_static;
  const { data: app } = useQuery({ ...appQuery(appId ?? ""), enabled: appId !== null });
  const choosesBase = app?.role === "owner" && app.source.kind === "zip";
  const [shown, setShown] = useState(PAGE_SIZE);
  const [replacingBaseWith, setReplacingBaseWith] = useState<number>();
  const current = currentOf(versions);
  const lacksBase = !all.some(({ commit }) => commit === app?.base.commit);
  const action = useMutation({
    async mutationFn({ verb, id }: { verb: HistoryVerb; id: number }) {
      if (verb === "fork") return versionsApi.fork(sessionId, id);
      if (verb === "base") await appsApi.markAsBase(sessionId, id).then(refetchApps);
      else if (!hold(verb, id)) await versionsApi.act(verb, sessionId, id, shareLocation());
      return null;
    },
  });

  function act(verb: HistoryVerb, id: number) {
    if (verb === "base" && lacksBase) return setReplacingBaseWith(id);
    action.mutate(
      { verb, id },
      {
        onSuccess(copy) {
          if (verb === "base") return;
          if (!copy) return onShowChat();
          toast("good", `This is a copy of version ${id}. The session that it came from is unchanged.`);
          void navigate(`/chat/${copy.id}`);
        },
      },
    );
  }

  const button = (label: string, onClick: () => void) => (
    <Button size="sm" onClick={onClick}>
      {label}
    </Button>
  );
  const isConflict = action.variables?.verb === "undo" && hasCode(action.error, "conflict");
  const failure = action.error && (
    <Notice
      tone={isConflict ? "warn" : "bad"}
      className="mt-1 mb-2"
      actions={isConflict && button("Continue in the chat", onShowChat)}
    >
      {errorText(action.error, FAILURES[action.variables.verb])}
    </Notice>
  );

  return (
    <Sheet
      title="History"
      description="Going back makes a new version, so nothing here is ever lost."
      onClose={onClose}
    >
      {isPending && <Loading label="Loading the history…" />}
      {error && (
        <Notice className="m-4" actions={button("Try Again", () => void refetch())}>
          {errorText(error, "Failed to fetch the history")}
        </Notice>
      )}
      {!isPending && !error && versions.length === 0 && (
        <p className="p-10 text-center text-muted">The first version appears once the app has started.</p>
      )}
      <ol aria-label="Versions" className="divide-y border-b empty:hidden">
        {versions
          .slice(-shown)
          .reverse()
          .map((version) => {
            const verb = action.variables?.id === version.id ? action.variables.verb : null;
            return (
              <VersionItem
                key={version.id}
                sessionId={sessionId}
                version={version}
                isCurrent={version === current}
                pair={pairFor(versions, version.id)}
                onPublish={isStatic ? () => onPublish(version.id) : undefined}
                isBase={choosesBase ? version.commit === app.base.commit : undefined}
                showsAuthor={appId !== null}
                now={now}
                pending={action.isPending ? verb : null}
                disabled={action.isPending}
                onFix={(request) => {
                  onFix(request);
                  onShowChat();
                }}
                onAct={(chosen) => act(chosen, version.id)}
              >
                {verb && failure}
              </VersionItem>
            );
          })}
      </ol>
      {versions.length > shown && (
        <Button className="m-4" onClick={() => setShown(shown * 2)}>
          Show earlier versions ({versions.length - shown})
        </Button>
      )}
      {replacingBaseWith !== undefined && (
        <ConfirmDialog
          title="Replace the app's base?"
          description={`New changes now start from “${app?.base.title}”, which this session does not have. They would start from version ${replacingBaseWith} instead, without it. Sessions that exist stay as they are.`}
          confirmLabel="Replace the base"
          failure={FAILURES.base}
          action={() => appsApi.markAsBase(sessionId, replacingBaseWith).then(refetchApps)}
          onClose={() => setReplacingBaseWith(undefined)}
        />
      )}
    </Sheet>
  );
}
