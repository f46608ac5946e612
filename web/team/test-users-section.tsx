import { useMutation, useQuery } from "@tanstack/react-query";
import { appsApi } from "../lib/api/apps.ts";
import { errorText } from "../lib/api-error.ts";
import { appQuery, refetchApps } from "../lib/queries.ts";
import { Button } from "../ui/button.tsx";
import { Disclosure } from "../ui/disclosure.tsx";
import { Notice } from "../ui/notice.tsx";
import { KeepSignInForm } from "./keep-sign-in-form.tsx";
import type { TestUserStore } from "./test-user-store.ts";

export function TestUsersSection({
  sessionId,
  appId,
  store,
}: {
  sessionId: string;
  appId: string;
  store: TestUserStore;
}) {
  const users = useQuery(appQuery(appId)).data?.test_users ?? [];
  const forget = useMutation({
    mutationFn: (name: string) => appsApi.forgetTestUser(appId, name),
    onSuccess: refetchApps,
  });
  return (
    <Disclosure title="Test users" summary={users.map(({ name }) => name).join(", ") || "None"}>
      <p className="text-[13px] text-muted">
        Sign in to the app in the preview, and keep that here. Every member, Codex and the check can then use the app as
        that user, so take a test account. New changes start as the first, with the data that the preview has now.
      </p>
      <ul aria-label="Test users" className="space-y-1.5 empty:hidden">
        {users.map(({ id, name, signs_in_afresh }) => (
          <li key={id} className="flex items-center justify-between gap-3 text-[13px]">
            <p className="min-w-0 wrap-anywhere">
              <bdi className="font-medium">{name}</bdi>{" "}
              <span className="text-muted">
                {signs_in_afresh ? "signs in afresh for each person" : "is one sign-in that everyone shares"}
              </span>
            </p>
            <Button size="sm" aria-description={name} disabled={forget.isPending} onClick={() => forget.mutate(name)}>
              Forget
            </Button>
          </li>
        ))}
      </ul>
      {forget.error && <Notice>{errorText(forget.error, "That was not saved. Please try again.")}</Notice>}
      <KeepSignInForm sessionId={sessionId} users={users} store={store} />
    </Disclosure>
  );
}
