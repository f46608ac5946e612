import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { AppWindow, MessageSquare } from "lucide-react";
import { useState } from "react";
import { useSnapshot } from "valtio";
import type { Session } from "../../worker/protocol/sessions.ts";
import { KeepWorkDialog } from "../auth/keep-work-dialog.tsx";
import { ChatPanel } from "../chat/chat-panel.tsx";
import { SummaryStrip } from "../chat/summary-strip.tsx";
import { connectCodex } from "../codex/codex-store.ts";
import { identity } from "../lib/identity.ts";
import { codexStatusQuery, healthQuery } from "../lib/queries.ts";
import { PreviewPanel } from "../preview/preview-panel.tsx";
import { RenameSessionDialog } from "../sessions/session-dialogs.tsx";
import { Notice } from "../ui/notice.tsx";
import { Tab, TabList, TabPanel, Tabs } from "../ui/tabs.tsx";
import { AccountBar } from "./account-bar.tsx";
import { ComposerNote } from "./composer-note.tsx";
import type { WorkspaceStores } from "./workspace-stores.ts";

// Both panels stay mounted on a phone, so that switching tabs costs the preview nothing.
const PANEL = "flex min-h-0 min-w-0 flex-col gap-2 max-md:data-[state=inactive]:hidden";

export function Workspace({ session, chat, preview }: WorkspaceStores & { session: Session }) {
  const { user } = useSnapshot(identity);
  const { data: codex } = useQuery(codexStatusQuery);
  const { data: health } = useQuery(healthQuery);
  const [expanded, setExpanded] = useState(false);
  const [dialog, setDialog] = useState<"rename" | "keep-work" | null>(null);
  const closeDialog = () => setDialog(null);
  const keepWork = user?.user_type === "connected" ? null : () => setDialog("keep-work");

  return (
    <Tabs data-fills-screen defaultValue="chat" className="flex min-h-112 flex-1 flex-col gap-2 p-2 md:p-3">
      {health?.host.reachable === false && (
        <Notice tone="warn">
          The machine that runs previews cannot be reached. Your work is saved, and changes resume when it is back.
        </Notice>
      )}
      <TabList aria-label="Workspace" className="md:hidden">
        <Tab value="chat">
          <MessageSquare />
          Chat
        </Tab>
        <Tab value="preview">
          <AppWindow />
          Preview
        </Tab>
      </TabList>

      <div
        className={clsx("grid min-h-0 flex-1 grid-rows-1 gap-3", !expanded && "md:grid-cols-[9fr_minmax(20rem,3fr)]")}
      >
        <TabPanel value="preview" forceMount className={PANEL}>
          <PreviewPanel
            sessionId={session.id}
            preview={preview}
            expanded={expanded}
            onToggleExpanded={() => setExpanded(!expanded)}
          />
          <SummaryStrip chat={chat} />
        </TabPanel>
        <TabPanel value="chat" forceMount className={clsx(PANEL, expanded && "md:hidden")}>
          <ChatPanel
            chat={chat}
            account={{ codexConnected: codex?.connected ?? false, connectCodex, keepWork }}
            composerNote={codex && <ComposerNote codex={codex} />}
            onRename={() => setDialog("rename")}
          />
          <AccountBar sessionId={session.id} codex={codex} onKeepWork={keepWork} />
        </TabPanel>
      </div>

      {dialog === "keep-work" && <KeepWorkDialog onClose={closeDialog} />}
      {dialog === "rename" && (
        <RenameSessionDialog
          session={session}
          onRenamed={(renamed) => chat.setSession(renamed)}
          onClose={closeDialog}
        />
      )}
    </Tabs>
  );
}
