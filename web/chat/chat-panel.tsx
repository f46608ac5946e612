import { History, NotebookPen, Pencil } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useSnapshot } from "valtio";
import { LiveBadge } from "../ui/badge.tsx";
import { IconButton } from "../ui/button.tsx";
import { useMay } from "../ui/role.tsx";
import { ChatNotices } from "./chat-notices.tsx";
import type { ChatStore } from "./chat-store.ts";
import { Composer } from "./composer.tsx";
import type { AccountActions } from "./message-actions.tsx";
import { MessageList } from "./message-list.tsx";
import { NotesDialog } from "./notes-dialog.tsx";
import { Suggestions } from "./suggestions.tsx";

interface ChatPanelProps {
  chat: ChatStore;
  account: AccountActions;
  composerNote: ReactNode;
  teamBar: ReactNode;
  /** Viewers see this in place of the composer. */
  forViewers: ReactNode;
  onRename(): void;
  onHistory(): void;
  onPick(): void;
  onTry(path: string): void;
}

export function ChatPanel({
  chat,
  account,
  composerNote,
  teamBar,
  forViewers,
  onRename,
  onHistory,
  onPick,
  onTry,
}: ChatPanelProps) {
  const { session, link } = useSnapshot(chat.state);
  const [showsNotes, setShowsNotes] = useState(false);
  const mayEdit = useMay("editor");
  if (!session) return null;
  return (
    <section aria-label="Chat" className="card flex min-h-0 flex-1 flex-col">
      <div className="flex h-12 shrink-0 items-center gap-1 border-b px-3.5">
        <h1 className="truncate font-semibold" title={session.title}>
          {session.title}
        </h1>
        {mayEdit && <IconButton icon={Pencil} label="Rename session" className="*:size-3.5" onClick={onRename} />}
        <IconButton icon={NotebookPen} className="ml-auto" label="Project notes" onClick={() => setShowsNotes(true)} />
        <IconButton icon={History} label="History" className="md:hidden" onClick={onHistory} />
        <LiveBadge of="Chat" live={link === "live"} />
      </div>
      {teamBar}
      <MessageList chat={chat} sessionId={session.id} account={account} onPick={onPick} onTry={onTry} />
      <div className="shrink-0 space-y-2 p-3 pt-1">
        <ChatNotices chat={chat} />
        {session.demo_id && !session.app_id && <Suggestions chat={chat} demoId={session.demo_id} />}
        {mayEdit ? <Composer chat={chat} sessionId={session.id} note={composerNote} /> : forViewers}
      </div>
      {showsNotes && <NotesDialog sessionId={session.id} onClose={() => setShowsNotes(false)} />}
    </section>
  );
}
