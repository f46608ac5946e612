import { useQuery } from "@tanstack/react-query";
import { SearchX } from "lucide-react";
import { useParams } from "react-router";
import { errorText, hasCode } from "../lib/api-error.ts";
import { appQuery } from "../lib/queries.ts";
import { SessionList } from "../sessions/session-list.tsx";
import { ActivityCard } from "../team/activity-card.tsx";
import { originOf } from "../team/app-list.tsx";
import { AppSettingsCard } from "../team/app-settings-card.tsx";
import { MembersCard } from "../team/members-card.tsx";
import { NewChangeButton } from "../team/new-change-button.tsx";
import { UsageCard } from "../team/usage-card.tsx";
import { ButtonLink } from "../ui/button.tsx";
import { EmptyState } from "../ui/empty-state.tsx";
import { Loading } from "../ui/spinner.tsx";
import { useTitle } from "../ui/use-title.ts";

export default function AppPage() {
  const { appId = "" } = useParams();
  const { data: app, error } = useQuery(appQuery(appId));
  useTitle(app?.name ?? "App");

  const isGone = hasCode(error, "not_found");
  if (isGone || (error && !app)) {
    const back = (
      <ButtonLink to="/dashboard" variant="primary">
        Your work
      </ButtonLink>
    );
    return (
      <EmptyState
        heading="h1"
        tone="warn"
        icon={<SearchX />}
        title={isGone ? "App not found" : "This app did not open"}
        actions={back}
      >
        {isGone
          ? "It may have been deleted, or you are not a member. An owner can send you an invitation link."
          : errorText(error, "Failed to fetch the app")}
      </EmptyState>
    );
  }
  if (!app) return <Loading label="Opening the app…" />;
  return (
    <div key={app.id} className="mx-auto w-full max-w-5xl space-y-5 px-4 py-6 sm:py-12">
      <div className="flex flex-wrap items-center justify-between gap-3">
        <div className="min-w-0 wrap-anywhere">
          <h1 className="text-2xl font-semibold tracking-tight">{app.name}</h1>
          <p className="mt-1 text-muted">
            {originOf(app)}. A new change starts from{" "}
            {app.source.kind === "git" ? "its latest commit" : `“${app.base.title}”`}
            {app.test_users.length > 0 && ", with the test users' data"}.
          </p>
        </div>
        <NewChangeButton app={app} />
      </div>
      <SessionList appId={app.id} />
      <div className="grid items-start gap-5 md:grid-cols-2">
        <MembersCard app={app} />
        {app.role === "owner" && (
          <>
            <AppSettingsCard app={app} />
            <ActivityCard appId={app.id} />
            <UsageCard app={app} />
          </>
        )}
      </div>
    </div>
  );
}
