import { useQuery } from "@tanstack/react-query";
import { fileStem } from "../../worker/protocol/common/file-stem.ts";
import type { FixRequest } from "../../worker/protocol/common/fix-request.ts";
import { errorText } from "../lib/api-error.ts";
import { gitHubAccountQuery } from "../lib/queries.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Notice } from "../ui/notice.tsx";
import { Spinner } from "../ui/spinner.tsx";
import { toast } from "../ui/toasts.tsx";
import { exportStatusQuery } from "./api.ts";
import { DownloadPart } from "./download-part.tsx";
import { GitHubPart } from "./github-part.tsx";
import { ReportPart } from "./report-part.tsx";
import { ReviewPart } from "./review-part.tsx";
import { UpdatePart } from "./update-part.tsx";

interface ExportDialogProps {
  session: { id: string; title: string };
  chat: { sendFix(request: FixRequest): void; reconnect(): Promise<void> };
  onKeepWork(): void;
  onHandOff(): void;
  onClose(): void;
}

export function ExportDialog({ session, chat, onKeepWork, onHandOff, onClose }: ExportDialogProps) {
  const status = useQuery(exportStatusQuery(session.id));
  const account = useQuery(gitHubAccountQuery);
  const own = { sessionId: session.id, name: fileStem(session.title) };
  const failure = status.error ?? account.error;

  // A toast says where the result will be, because on a phone the chat is in another tab.
  function leaveForChat() {
    toast("good", "Started. The result will be in the chat.");
    onClose();
  }

  function askCodex(request: FixRequest) {
    chat.sendFix(request);
    leaveForChat();
  }

  function showUpdate() {
    // Without a socket, nothing else would bring the reply.
    void chat.reconnect();
    leaveForChat();
  }

  const retry = (
    <Button size="sm" onClick={() => Promise.all([status.refetch(), account.refetch()])}>
      Try again
    </Button>
  );
  return (
    <Dialog large title="Export" description="Hand your work to engineers, or take a copy." onClose={onClose}>
      <div className="divide-y rounded-xl border">
        {status.data && status.data.changes > 0 && <ReportPart status={status.data} onFix={askCodex} />}
        {status.data && status.data.changes > 0 && (
          <ReviewPart sessionId={session.id} review={status.data.review} onFix={askCodex} />
        )}
        <DownloadPart {...own} format="zip" />
        <DownloadPart {...own} format="patch" isEmpty={status.data?.changes === 0} />
        {!!status.data?.tests && <DownloadPart {...own} format="tests" />}
        {status.data && account.data ? (
          <GitHubPart
            {...own}
            status={status.data}
            account={account.data}
            onKeepWork={onKeepWork}
            onHandOff={onHandOff}
            onFix={askCodex}
            onStarted={showUpdate}
          />
        ) : (
          <div className="grid p-4">
            {failure ? (
              <Notice actions={retry}>{errorText(failure, "GitHub's options did not load.")}</Notice>
            ) : (
              <Spinner />
            )}
          </div>
        )}
        {status.data?.source?.kind === "git" && (
          <UpdatePart sessionId={session.id} branch={status.data.source.branch} onStarted={showUpdate} />
        )}
      </div>
    </Dialog>
  );
}
