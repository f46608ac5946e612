import { useInfiniteQuery } from "@tanstack/react-query";
import { useState } from "react";
import { AUDIT_PAGE_SIZE, type AuditEvent } from "../../worker/protocol/api/activity.ts";
import { appsApi } from "../lib/api/apps.ts";
import { errorText } from "../lib/api-error.ts";
import { appQuery } from "../lib/queries.ts";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { SectionCard } from "../ui/section-card.tsx";

const FIRST_SHOWN = 8;

const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export function ActivityCard({ appId }: { appId: string }) {
  const [showsAll, setShowsAll] = useState(false);
  const { data, error, hasNextPage, fetchNextPage, isFetchingNextPage } = useInfiniteQuery({
    queryKey: [...appQuery(appId).queryKey, "activity"],
    queryFn: ({ pageParam }) => appsApi.activity(appId, pageParam || undefined),
    initialPageParam: 0,
    getNextPageParam: (page: AuditEvent[]) => page[AUDIT_PAGE_SIZE - 1]?.id,
    staleTime: 0,
  });
  const events = data?.pages.flat() ?? [];
  const shown = showsAll ? events : events.slice(0, FIRST_SHOWN);

  return (
    <SectionCard title="Activity">
      {error && <Notice className="mb-3">{errorText(error, "Failed to fetch the activity")}</Notice>}
      {data && events.length === 0 && (
        <p className="text-muted">
          Who invites, removes, shares, publishes, exports or changes a setting is listed here.
        </p>
      )}
      <ul className="space-y-2.5">
        {shown.map(({ id, name, email, text, session_title, created_at }) => (
          <li key={id} className="wrap-anywhere">
            <bdi className="font-medium">{name}</bdi> {text}
            <p className="text-[13px] text-muted">
              <time dateTime={created_at}>{WHEN.format(new Date(created_at))}</time>
              {email && email !== name && ` · ${email}`}
              {session_title && ` · in “${session_title}”`}
            </p>
          </li>
        ))}
      </ul>
      {(shown.length < events.length || hasNextPage) && (
        <Button
          size="sm"
          className="mt-4"
          busy={isFetchingNextPage}
          onClick={() => (showsAll ? fetchNextPage() : setShowsAll(true))}
        >
          Show earlier
        </Button>
      )}
    </SectionCard>
  );
}
