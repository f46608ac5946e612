import { useQuery } from "@tanstack/react-query";
import { Lock } from "lucide-react";
import { useState } from "react";
import { Navigate } from "react-router";
import { useSnapshot } from "valtio";
import { CodexCard } from "../codex/codex-card.tsx";
import { GitHubCard } from "../export/github-card.tsx";
import { identity } from "../lib/identity.ts";
import { codexStatusQuery } from "../lib/queries.ts";
import { SessionList } from "../sessions/session-list.tsx";
import { AppList } from "../team/app-list.tsx";
import { Button, ButtonLink } from "../ui/button.tsx";
import { EmptyState } from "../ui/empty-state.tsx";
import { Notice } from "../ui/notice.tsx";
import { useTitle } from "../ui/use-title.ts";
import { AccountCard } from "./account-card.tsx";
import { CodexRequiredBanner } from "./codex-required-banner.tsx";
import { QuickActions } from "./quick-actions.tsx";
import { ServersCard } from "./servers-card.tsx";

export default function DashboardPage() {
  useTitle("Account");
  const { user, token } = useSnapshot(identity);
  const [arrivedWithToken] = useState(token !== null);
  const codex = useQuery({ ...codexStatusQuery, enabled: user !== null });

  // Someone whose sign-in ends while they are here goes home, as after any 401.
  if (!token) return <Navigate to={arrivedWithToken ? "/" : "/signup"} replace />;
  if (!user) {
    const login = (
      <ButtonLink to="/login" variant="primary">
        Go to Login
      </ButtonLink>
    );
    return (
      <EmptyState heading="h1" tone="bad" icon={<Lock />} title="Access Denied" actions={login}>
        Failed to load user data
      </EmptyState>
    );
  }

  const retry = (
    <Button size="sm" onClick={() => codex.refetch()}>
      Try Again
    </Button>
  );
  return (
    <div className="mx-auto w-full max-w-5xl space-y-5 px-4 py-6 sm:py-12">
      <div>
        <h1 className="text-2xl font-semibold tracking-tight">Dashboard</h1>
        <p className="mt-1 text-muted">Your work, your account and the model that works for you.</p>
      </div>
      <CodexRequiredBanner connected={codex.data?.connected ?? false} />
      {codex.isError && <Notice actions={retry}>Failed to load dashboard</Notice>}
      <AppList />
      <SessionList />
      <div className="grid gap-5 md:grid-cols-2">
        <AccountCard user={user} />
        <CodexCard />
      </div>
      <QuickActions />
      <GitHubCard />
      <ServersCard />
    </div>
  );
}
