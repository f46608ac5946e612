import { useQuery } from "@tanstack/react-query";
import { AppWindow } from "lucide-react";
import { useState } from "react";
import type { Session } from "../../worker/protocol/api/sessions.ts";
import { errorText } from "../lib/api-error.ts";
import { appsQuery, serversQuery, workQuery } from "../lib/queries.ts";
import { Button } from "../ui/button.tsx";
import { EmptyState } from "../ui/empty-state.tsx";
import { Notice } from "../ui/notice.tsx";
import { SectionCard } from "../ui/section-card.tsx";
import { Loading } from "../ui/spinner.tsx";
import { DeleteSessionDialog, RenameSessionDialog } from "./session-dialogs.tsx";
import { SessionRow } from "./session-row.tsx";
import { STATES } from "./work-wording.ts";

const plain = (text: string) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/** Every word of the search must occur in one of the texts, ignoring case and accents. */
function matches(search: string, texts: (string | null | undefined)[]): boolean {
  const all = plain(texts.join("\n"));
  return plain(search)
    .split(/\s+/)
    .every((word) => all.includes(word));
}

const NoSessions = () => (
  <EmptyState tone="neutral" icon={<AppWindow />} title="No sessions yet">
    Create a session to see live preview.
  </EmptyState>
);

/** Lists all of the user's sessions, or those of one app. */
export function SessionList({ appId }: { appId?: string }) {
  const { data: sessions, error, isPending, refetch } = useQuery(workQuery(appId));
  const { data: servers } = useQuery(serversQuery);
  const { data: apps } = useQuery({ ...appsQuery, enabled: !appId });
  const [search, setSearch] = useState("");
  const [open, setOpen] = useState<{ dialog: "rename" | "delete"; session: Session } | null>(null);
  const close = () => setOpen(null);
  const appNameOf = ({ app_id }: Session) => (appId ? undefined : apps?.find(({ id }) => id === app_id)?.name);
  const found = sessions?.filter((session) => {
    const { title, description, state, people } = session;
    return matches(search, [
      title,
      description,
      appNameOf(session),
      STATES[state].label,
      ...people.map(({ name }) => name),
    ]);
  });
  const retry = (
    <Button size="sm" onClick={() => refetch()}>
      Try Again
    </Button>
  );
  const searchBox = sessions && sessions.length > 0 && (
    <input
      type="search"
      aria-label="Search sessions"
      placeholder="Search"
      className="h-8 w-full rounded-lg border border-line-strong bg-surface px-2.5 text-base placeholder:text-muted sm:w-56 sm:text-sm"
      value={search}
      onChange={({ target }) => setSearch(target.value)}
    />
  );

  return (
    <SectionCard title={appId ? "Sessions" : "Your sessions"} aside={searchBox}>
      {isPending && <Loading label="Loading sessions…" />}
      {error && <Notice actions={retry}>{errorText(error, "Failed to fetch sessions")}</Notice>}
      {sessions?.length === 0 && <NoSessions />}
      {searchBox && found?.length === 0 && (
        <p role="status" className="text-muted">
          No session matches that.
        </p>
      )}
      <ul className="-mx-2 -mb-2 empty:hidden">
        {found?.map((session) => (
          <SessionRow
            key={session.id}
            session={session}
            appName={appNameOf(session)}
            status={
              servers?.find(({ session_id }) => session_id === session.id)?.status ??
              (session.is_running ? "running" : "stopped")
            }
            onOpen={(dialog) => setOpen({ dialog, session })}
          />
        ))}
      </ul>
      {open?.dialog === "rename" && <RenameSessionDialog session={open.session} onClose={close} />}
      {open?.dialog === "delete" && <DeleteSessionDialog session={open.session} onClose={close} />}
    </SectionCard>
  );
}
