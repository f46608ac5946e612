import { useQuery } from "@tanstack/react-query";
import { useSnapshot } from "valtio";
import { SIGNED_OUT } from "../../worker/protocol/api/apps.ts";
import { appQuery } from "../lib/queries.ts";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { useMay } from "../ui/role.tsx";
import { KeepSignInForm } from "./keep-sign-in-form.tsx";
import type { TestUserStore } from "./test-user-store.ts";

interface ViewAsProps {
  appId: string;
  store: TestUserStore;
}

export function ViewAs({ appId, store, disabled }: ViewAsProps & { disabled: boolean }) {
  const names = useQuery(appQuery(appId)).data?.test_users.map(({ name }) => name) ?? [];
  const { name, hasFailed, isSignedOut, isSwitching } = useSnapshot(store.state);
  if (names.length === 0) return null;
  const isKnown = name !== null && names.includes(name);
  const value = isSwitching ? `${name}` : hasFailed || isSignedOut ? SIGNED_OUT : isKnown ? name : "";
  return (
    <select
      aria-label="View as"
      title="View as"
      aria-busy={isSwitching}
      className="min-h-7 max-w-28 shrink-0 truncate rounded-lg border border-line-strong bg-surface px-1.5 text-[13px] aria-busy:animate-pulse"
      disabled={disabled}
      value={value}
      onChange={({ target }) => store.viewAs(target.value)}
    >
      <option value="" disabled>
        View as…
      </option>
      {[...names, SIGNED_OUT].map((each) => (
        <option key={each}>{each}</option>
      ))}
    </select>
  );
}

/** Offers an owner to keep the sign-in that they have just made, or says that a test user's has failed. */
export function TestUserNotice({ sessionId, appId, store }: ViewAsProps & { sessionId: string }) {
  const users = useQuery(appQuery(appId)).data?.test_users ?? [];
  const { name, hasFailed, isOffered } = useSnapshot(store.state);
  const isOwner = useMay("owner");
  if (hasFailed && name && users.some((user) => user.name === name)) {
    const retry = (
      <Button size="sm" onClick={() => store.viewAs(name)}>
        Try again
      </Button>
    );
    return (
      <Notice tone="warn" actions={retry} onDismiss={() => store.dismiss()}>
        Signing in as <bdi>{name}</bdi> did not work. The account may be gone from this data, or its password changed.{" "}
        {isOwner ? "Sign in yourself, and keep that under the same name." : "An owner can save it again."}
      </Notice>
    );
  }
  if (!isOffered || !isOwner) return null;
  return (
    <Notice tone="accent" onDismiss={() => store.dismiss()}>
      <p className="mb-2">
        Is this a test account? Keep it, and reshape signs it in for your team, Codex and the check. Its password is
        stored encrypted, and new changes start with the data that is here now.
      </p>
      <KeepSignInForm sessionId={sessionId} users={users} store={store} />
    </Notice>
  );
}
