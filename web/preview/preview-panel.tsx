import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect, useState } from "react";
import { useSnapshot } from "valtio";
import type { ServerState } from "../../worker/protocol/api/preview.ts";
import { detectionQuery } from "../lib/queries.ts";
import { queryClient } from "../lib/query-client.ts";
import type { ScreenStore } from "../lib/screen-store.ts";
import { useMay } from "../ui/role.tsx";
import { Spinner } from "../ui/spinner.tsx";
import type { Dismissals } from "./dismissals.ts";
import type { FrameLink } from "./frame-link.ts";
import type { PreviewActions } from "./preview-actions.ts";
import { PreviewDetails } from "./preview-details.tsx";
import { PreviewFrame } from "./preview-frame.tsx";
import { PreviewNotices } from "./preview-notices.tsx";
import { PreviewPlaceholder } from "./preview-placeholder.tsx";
import { showsApp } from "./preview-rules.ts";
import type { PreviewStore } from "./preview-store.ts";
import { PreviewToolbar } from "./preview-toolbar.tsx";

/** An install or a build has progress to show. */
const isSlow = ({ phase }: Pick<ServerState, "phase">) => phase !== undefined && phase.name !== "starting";

interface PreviewPanelProps {
  sessionId: string;
  preview: PreviewStore;
  link: FrameLink;
  screen: ScreenStore;
  /** These are the element picker's parts: in the toolbar, over the page, and beside it. */
  pointing: { button: ReactNode; overlay: ReactNode; dock: ReactNode };
  /** An imported app has these: in the toolbar, and among the notices. */
  testUsers: { control: ReactNode; notice: ReactNode } | undefined;
  recordingNotice: ReactNode;
  dismissals: Dismissals;
  actions: PreviewActions;
  /** This picture of how the app last looked is shown while it wakes or loads. */
  lastPicture: string | undefined;
  expanded: boolean;
  onToggleExpanded(): void;
}

export function PreviewPanel({
  sessionId,
  preview,
  link,
  screen,
  pointing,
  testUsers,
  recordingNotice,
  dismissals,
  actions,
  lastPicture,
  expanded,
  onToggleExpanded,
}: PreviewPanelProps) {
  const { server } = useSnapshot(preview.state);
  const { page } = useSnapshot(preview.frame.state);
  const [hasShownApp, setHasShownApp] = useState(false);
  if (page !== "loading" && !hasShownApp) setHasShownApp(true);
  const isComing = server === null || server.status === "running" || (server.status === "starting" && !isSlow(server));
  const [wantsDetails, setWantsDetails] = useState(false);
  const showsDetails = useMay("editor") && wantsDetails;
  // Detection reads the workspace, so it is not requested while the user waits for a page.
  const isDown = server?.status === "error" || (server?.status === "stopped" && !server.asleep);
  const detection = useQuery({ ...detectionQuery(sessionId), enabled: showsDetails || isDown });
  const running = showsApp(server);

  useEffect(() => {
    // An answer from before the workspace was open may have been a failure or a guess.
    if (running) void queryClient.invalidateQueries({ queryKey: detectionQuery(sessionId).queryKey });
  }, [running, sessionId]);

  return (
    <section aria-label="Preview" className="card @container flex min-h-0 flex-1 flex-col overflow-hidden">
      <PreviewToolbar
        sessionId={sessionId}
        preview={preview}
        pointButton={pointing.button}
        viewAs={testUsers?.control}
        screen={screen}
        expanded={expanded}
        showsDetails={showsDetails}
        onToggleExpanded={onToggleExpanded}
        onToggleDetails={() => setWantsDetails(!showsDetails)}
        onOpenTests={actions.openTests}
        onOpenSettings={actions.openSettings}
      />
      <PreviewNotices sessionId={sessionId} preview={preview} dismissals={dismissals} actions={actions}>
        {running && testUsers?.notice}
        {recordingNotice}
      </PreviewNotices>
      <div className="relative flex min-h-40 flex-1 overflow-y-auto bg-canvas">
        {server && running ? (
          <>
            <PreviewFrame
              sessionId={sessionId}
              frame={preview.frame}
              link={link}
              screen={screen}
              origin={server.preview_url}
            >
              {pointing.overlay}
            </PreviewFrame>
            {pointing.dock}
          </>
        ) : (
          <PreviewPlaceholder sessionId={sessionId} preview={preview} detection={detection} actions={actions} />
        )}
        {lastPicture && isComing && !hasShownApp && (
          <figure className="pointer-events-none absolute inset-0 grid items-end justify-center bg-canvas pb-6">
            <img src={lastPicture} alt="" className="absolute inset-0 size-full object-cover object-top opacity-50" />
            <figcaption className="card relative flex items-center gap-2 px-3.5 py-2 text-muted shadow-md">
              <Spinner />
              Opening your app. This is how it last looked.
            </figcaption>
          </figure>
        )}
      </div>
      {showsDetails && <PreviewDetails sessionId={sessionId} preview={preview} detection={detection} />}
    </section>
  );
}
