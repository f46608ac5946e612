import { useState } from "react";
import type { User } from "../../worker/protocol/api/accounts.ts";
import { ChangePasswordDialog } from "../auth/change-password-dialog.tsx";
import { KeepWorkDialog } from "../auth/keep-work-dialog.tsx";
import { formatDate } from "../lib/format.ts";
import { useSignInOptions } from "../lib/sign-in-options.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { SectionCard } from "../ui/section-card.tsx";
import { DeleteAccountDialog } from "./delete-account-dialog.tsx";

export function AccountCard({ user }: { user: User }) {
  const [dialog, setDialog] = useState<"keep-work" | "password" | "delete" | null>(null);
  const close = () => setDialog(null);
  const options = useSignInOptions();
  const isFull = user.user_type === "connected";
  const rows = {
    Name: user.full_name,
    Email: user.email,
    "Account type": <Badge tone={isFull ? "good" : "warn"}>{isFull ? "Connected" : "Demo"}</Badge>,
    "Member since": formatDate(user.created_at),
  };

  return (
    <SectionCard title="Account Information">
      <dl className="space-y-2.5">
        {Object.entries(rows)
          .filter(([, value]) => value)
          .map(([label, value]) => (
            <div key={label} className="flex gap-3">
              <dt className="w-26 shrink-0 text-muted">{label}</dt>
              <dd className="wrap-anywhere">{value}</dd>
            </div>
          ))}
      </dl>
      <div className="mt-5 flex flex-wrap gap-2">
        {isFull && user.has_password && options?.has_passwords && (
          <Button onClick={() => setDialog("password")}>Change password</Button>
        )}
        {!isFull && (
          <Button variant="primary" onClick={() => setDialog("keep-work")}>
            Keep this work
          </Button>
        )}
        <Button variant="ghost" onClick={() => setDialog("delete")}>
          Delete account
        </Button>
      </div>

      {dialog === "keep-work" && <KeepWorkDialog onClose={close} />}
      {dialog === "password" && <ChangePasswordDialog onClose={close} />}
      {dialog === "delete" && <DeleteAccountDialog userId={user.id} onClose={close} />}
    </SectionCard>
  );
}
