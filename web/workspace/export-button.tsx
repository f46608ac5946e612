import { useQuery } from "@tanstack/react-query";
import { Download, GitPullRequestArrow } from "lucide-react";
import { useState } from "react";
import { useSnapshot } from "valtio";
import { KeepWorkDialog } from "../auth/keep-work-dialog.tsx";
import type { ChatStore } from "../chat/chat-store.ts";
import { pullQuery } from "../export/api.ts";
import { ExportDialog } from "../export/export-dialog.tsx";
import { HandOffDialog } from "../export/hand-off-dialog.tsx";
import { PullSheet, pullBadge } from "../export/pull-sheet.tsx";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";

/** Shows the Export button and, once there is a pull request, the button for that. */
export function ExportButton({ sessionId, chat, onAsked }: { sessionId: string; chat: ChatStore; onAsked(): void }) {
  const { session } = useSnapshot(chat.state);
  const { data: pull } = useQuery({ ...pullQuery(sessionId), enabled: Boolean(session?.app_id) });
  const [dialog, setDialog] = useState<"export" | "keep-work" | "hand-off" | "pull" | null>(null);
  const close = () => setDialog(null);
  const handOff = () => setDialog("hand-off");
  const standing = pull && pullBadge(pull);

  function showChat() {
    close();
    onAsked();
    // Without a socket, nothing else would bring the reply.
    void chat.reconnect();
  }

  return (
    <>
      {pull && standing && (
        <Button size="sm" variant="ghost" onClick={() => setDialog("pull")}>
          <GitPullRequestArrow />
          <span className="sr-only">Pull request</span> #{pull.number}{" "}
          <Badge tone={standing.tone}>{standing.label}</Badge>
        </Button>
      )}
      <Button size="sm" disabled={!session} onClick={() => setDialog("export")}>
        <Download />
        Export
      </Button>
      {dialog === "export" && session && (
        <ExportDialog
          session={session}
          chat={chat}
          onKeepWork={() => setDialog("keep-work")}
          onHandOff={handOff}
          onClose={close}
        />
      )}
      {dialog === "keep-work" && <KeepWorkDialog onClose={() => setDialog("export")} />}
      {dialog === "hand-off" && (
        <HandOffDialog
          sessionId={sessionId}
          onSkip={() => void chat.stopTurn()}
          onFix={(request) => {
            chat.sendFix(request);
            showChat();
          }}
          onStarted={showChat}
          onClose={close}
        />
      )}
      {dialog === "pull" && pull && (
        <PullSheet sessionId={sessionId} pull={pull} onStarted={showChat} onHandOff={handOff} onClose={close} />
      )}
    </>
  );
}
