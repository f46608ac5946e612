import { useQuery } from "@tanstack/react-query";
import { Users } from "lucide-react";
import { Link } from "react-router";
import type { Person } from "../../worker/protocol/api/team.ts";
import { appQuery } from "../lib/queries.ts";
import { People } from "../ui/people.tsx";

/** Shows which app a session belongs to, and who else has it open. */
export function TeamBar({ appId, others }: { appId: string; others: readonly Person[] }) {
  const { data: app } = useQuery(appQuery(appId));
  return (
    <div className="flex h-9 shrink-0 items-center gap-2 border-b px-3.5 text-[13px]">
      <Link
        to={`/apps/${appId}`}
        title="Its sessions and people"
        className="mr-auto flex min-w-0 items-center gap-1.5 rounded text-muted hover:text-ink"
      >
        <Users className="size-3.5 shrink-0" />
        <span className="truncate">{app?.name ?? "App"}</span>
      </Link>
      {others.length === 1 && (
        <bdi aria-hidden className="max-w-32 truncate text-muted">
          {others[0]?.name}
        </bdi>
      )}
      <People label="Also here" people={others.map((person) => ({ ...person, is_here: true }))} />
    </div>
  );
}
