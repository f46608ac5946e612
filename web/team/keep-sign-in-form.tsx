import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { DEFAULT_TEST_USER, isSameName, type TestUser } from "../../worker/protocol/api/apps.ts";
import { appsApi } from "../lib/api/apps.ts";
import { ApiError, errorText } from "../lib/api-error.ts";
import { refetchApps } from "../lib/queries.ts";
import { Button } from "../ui/button.tsx";
import type { TestUserStore } from "./test-user-store.ts";

interface KeepSignInProps {
  sessionId: string;
  users: TestUser[];
  store: TestUserStore;
}

/** This is no form element, since it may stand inside the settings' form. */
export function KeepSignInForm({ sessionId, users, store }: KeepSignInProps) {
  const [name, setName] = useState("");
  const keep = useMutation({
    async mutationFn() {
      const viewId = store.frame.shareView();
      if (!viewId) throw new ApiError(409, "conflict", "Open the app in the preview and sign in there first.");
      const { test_users } = await appsApi.saveTestUser(sessionId, viewId, name.trim() || undefined);
      await refetchApps();
      return test_users.find((user) => isSameName(user.name, name.trim().normalize() || DEFAULT_TEST_USER));
    },
    onSuccess(user) {
      setName("");
      if (user?.signs_in_afresh) store.viewAs(user.name);
      else store.dismiss();
    },
  });
  const replaces = users.some((user) => isSameName(user.name, name.trim() || DEFAULT_TEST_USER));
  return (
    <div className="flex flex-wrap items-center gap-2">
      <input
        aria-label="Test user's name"
        placeholder="Name, such as Admin"
        maxLength={40}
        className="min-h-8 w-44 rounded-lg border border-line-strong bg-surface px-2.5 text-[13px] text-ink"
        value={name}
        onChange={({ target }) => setName(target.value)}
        onKeyDown={(event) => {
          if (event.key !== "Enter") return;
          event.preventDefault();
          if (!keep.isPending) keep.mutate();
        }}
      />
      <Button size="sm" busy={keep.isPending} onClick={() => keep.mutate()}>
        {replaces ? "Replace test user" : "Keep as test user"}
      </Button>
      {keep.error && (
        <p role="alert" className="basis-full text-[13px] text-bad">
          {errorText(keep.error, "That was not saved. Please try again.")}
        </p>
      )}
    </div>
  );
}
