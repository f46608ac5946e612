import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { appsApi, membersApi } from "../lib/api/apps.ts";
import { authApi } from "../lib/api/auth.ts";
import { errorText } from "../lib/api-error.ts";
import { forgetIdentity } from "../lib/identity.ts";
import { ConfirmDialog } from "../ui/confirm-dialog.tsx";
import { SelectField } from "../ui/field.tsx";
import { Notice } from "../ui/notice.tsx";
import { ROLE_NAMES } from "../ui/role.tsx";
import { toast } from "../ui/toasts.tsx";

const DELETE_APP = "delete";

/** Returns the user's apps that have other members. For an app with no other owner, the user must choose one. */
async function teamsOf(userId: string) {
  const teams = (await appsApi.list()).map(async ({ id, name }) => {
    const others = (await membersApi.list(id)).filter(({ user_id }) => user_id !== userId);
    return { id, name, others, needsOwner: others.every(({ role }) => role !== "owner") };
  });
  return (await Promise.all(teams)).filter(({ others }) => others.length > 0);
}

export function DeleteAccountDialog({ userId, onClose }: { userId: string; onClose(): void }) {
  const query = useQuery({ queryKey: ["teams", userId], queryFn: () => teamsOf(userId), gcTime: 0 });
  const teams = query.data ?? [];
  /** Maps each app to the id of the member who takes over, or to `DELETE_APP`. */
  const [choices, setChoices] = useState<Record<string, string>>({});
  const ownerless = teams.filter(({ needsOwner }) => needsOwner);
  const staying = teams.filter(({ id, needsOwner }) => !needsOwner || choices[id] !== DELETE_APP);

  async function deleteAccount() {
    try {
      for (const { id } of ownerless) {
        const choice = choices[id] ?? "";
        await (choice === DELETE_APP ? appsApi.delete(id) : membersApi.setRole(id, choice, "owner"));
      }
      await authApi.deleteAccount();
    } catch (error) {
      await query.refetch();
      throw error;
    }
    forgetIdentity();
    toast(
      "good",
      staying.length > 0
        ? "Your account is deleted. Your teams' apps go on."
        : "Your account and everything in it are deleted.",
    );
  }

  return (
    <ConfirmDialog
      title="Delete your account?"
      description="This removes your account, its Codex and GitHub connections, and the sessions and apps that are yours alone, with their review links and published addresses. It cannot be undone."
      confirmLabel={staying.length > 0 ? "Delete account" : "Delete everything"}
      failure="Failed to delete the account"
      disabled={!query.data || ownerless.some(({ id }) => !choices[id])}
      action={deleteAccount}
      onClose={onClose}
    >
      {query.error && <Notice>{errorText(query.error, "Failed to fetch your apps")}</Notice>}
      {ownerless.map(({ id, name, others }) => (
        <SelectField
          key={id}
          label={`You are the last owner of “${name}”`}
          value={choices[id] ?? ""}
          onValue={(choice) => setChoices({ ...choices, [id]: choice })}
        >
          <option value="" disabled>
            Choose who takes over…
          </option>
          {others.map(({ user_id, name, role }) => (
            <option key={user_id} value={user_id}>
              Make {name} the owner (now {ROLE_NAMES[role].toLowerCase()})
            </option>
          ))}
          <option value={DELETE_APP}>Delete the app, for everyone</option>
        </SelectField>
      ))}
      {staying.length > 0 && (
        <Notice tone="neutral" title={`What stays in ${staying.map(({ name }) => `“${name}”`).join(", ")}`}>
          The code, the settings and all sessions, yours included, with your messages and comments under your name.
          Published addresses stay up. Review links are replaced, and a key that you gave the team is removed.
        </Notice>
      )}
    </ConfirmDialog>
  );
}
