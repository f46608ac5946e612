import { useQuery } from "@tanstack/react-query";
import { AppWindow, MessageSquare, Pencil, Trash2 } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import type { Session } from "../../worker/protocol/sessions.ts";
import { errorText } from "../lib/api-error.ts";
import { formatAge } from "../lib/format.ts";
import { serversQuery, sessionsQuery } from "../lib/queries.ts";
import { ServerBadge } from "../ui/badge.tsx";
import { Button, IconButton } from "../ui/button.tsx";
import { EmptyState } from "../ui/empty-state.tsx";
import { Notice } from "../ui/notice.tsx";
import { SectionCard } from "../ui/section-card.tsx";
import { Loading } from "../ui/spinner.tsx";
import { DeleteSessionDialog, RenameSessionDialog } from "./session-dialogs.tsx";

const NoSessions = () => (
  <EmptyState tone="neutral" icon={<AppWindow />} title="No sessions yet">
    Create a session to see live preview.
  </EmptyState>
);

export function SessionList() {
  const { data: sessions, error, isPending, refetch } = useQuery(sessionsQuery);
  const { data: servers } = useQuery(serversQuery);
  const [open, setOpen] = useState<{ dialog: "rename" | "delete"; session: Session } | null>(null);
  const close = () => setOpen(null);
  const retry = (
    <Button size="sm" onClick={() => refetch()}>
      Try Again
    </Button>
  );

  return (
    <SectionCard title="Your sessions">
      {isPending && <Loading label="Loading sessions…" />}
      {error && <Notice actions={retry}>{errorText(error, "Failed to fetch sessions")}</Notice>}
      {sessions?.length === 0 && <NoSessions />}
      <ul className="-mx-2 -mb-2 empty:hidden">
        {sessions?.map((session) => {
          const status = servers?.find(({ session_id }) => session_id === session.id)?.status ?? "stopped";
          return (
            <li key={session.id} className="flex items-center gap-1 rounded-lg pr-1 hover:bg-canvas">
              <Link to={`/chat/${session.id}`} className="flex min-w-0 flex-1 items-center gap-3 rounded-lg p-2">
                <span className="grid size-9 shrink-0 place-items-center rounded-lg bg-accent-soft text-accent-ink max-sm:hidden">
                  <MessageSquare />
                </span>
                <span className="min-w-0">
                  <span className="block truncate font-medium">{session.title}</span>
                  <span className="block truncate text-[13px] text-muted">
                    Updated {formatAge(session.updated_at, Date.now())}
                    {session.description && ` · ${session.description}`}
                  </span>
                </span>
              </Link>
              {status !== "stopped" && <ServerBadge status={status} />}
              <IconButton
                icon={Pencil}
                label={`Rename ${session.title}`}
                onClick={() => setOpen({ dialog: "rename", session })}
              />
              <IconButton
                icon={Trash2}
                label={`Delete ${session.title}`}
                onClick={() => setOpen({ dialog: "delete", session })}
              />
            </li>
          );
        })}
      </ul>
      {open?.dialog === "rename" && <RenameSessionDialog session={open.session} onClose={close} />}
      {open?.dialog === "delete" && <DeleteSessionDialog session={open.session} onClose={close} />}
    </SectionCard>
  );
}
