import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useSnapshot } from "valtio";
import { appQuery } from "../lib/queries.ts";
import { Notice } from "../ui/notice.tsx";
import type { TestUserStore } from "./test-user-store.ts";

interface NoAccountNoticeProps {
  appId: string;
  store: TestUserStore;
  setUpButton: ReactNode;
}

/** This stands beside the preview, since above it the sign-in form would move while somebody fills it in. */
export function NoAccountNotice({ appId, store, setUpButton }: NoAccountNoticeProps) {
  const users = useQuery(appQuery(appId)).data?.test_users;
  const { asksForPassword, hasAccount } = useSnapshot(store.state);
  if (users?.length !== 0 || !asksForPassword || hasAccount) return null;
  return (
    <Notice tone="neutral" actions={setUpButton} onDismiss={() => store.dismiss()}>
      No account in this app? Codex can make you one for testing.
    </Notice>
  );
}
