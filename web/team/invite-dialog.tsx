import { useMutation, useQuery } from "@tanstack/react-query";
import { Link2 } from "lucide-react";
import { useState } from "react";
import { type App, INVITATION_DAYS, LOCAL_INVITATION } from "../../worker/protocol/api/apps.ts";
import type { Role } from "../../worker/protocol/api/team.ts";
import { membersApi } from "../lib/api/apps.ts";
import { errorText } from "../lib/api-error.ts";
import { formatDate } from "../lib/format.ts";
import { AddressField } from "../ui/address-field.tsx";
import { Button } from "../ui/button.tsx";
import { CopyButton } from "../ui/copy-button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Notice } from "../ui/notice.tsx";
import { ROLE_NAMES } from "../ui/role.tsx";
import { RoleSelect, WHAT_ROLES_DO } from "./role-select.tsx";

export function InviteDialog({ app, onClose }: { app: App; onClose(): void }) {
  const [role, setRole] = useState<Role>("editor");
  const open = useQuery({
    queryKey: ["invitations", app.id],
    queryFn: () => membersApi.invitations(app.id),
    gcTime: 0,
  });
  const onSuccess = () => open.refetch();
  const invite = useMutation({ mutationFn: () => membersApi.invite(app.id, role), onSuccess });
  const revoke = useMutation({ mutationFn: (id: string) => membersApi.revoke(app.id, id), onSuccess });
  const made =
    invite.data?.role === role && open.data?.some(({ id }) => id === invite.data?.id) ? invite.data : undefined;
  const error = invite.error ?? revoke.error ?? open.error;

  return (
    <Dialog
      title="Invite people"
      description={`Anyone with the link can join “${app.name}” for ${INVITATION_DAYS} days, and can sign up from it.`}
      onClose={onClose}
    >
      <div className="space-y-3">
        {error && <Notice>{errorText(error)}</Notice>}
        {app.local_only && <Notice tone="accent">{LOCAL_INVITATION}</Notice>}
        <div className="flex items-center gap-2">
          <RoleSelect aria-label="Role" value={role} onRole={setRole} />
          <Button size="sm" variant="primary" busy={invite.isPending} onClick={() => invite.mutate()}>
            <Link2 />
            Create link
          </Button>
        </div>
        <p className="text-[13px] text-muted">
          {WHAT_ROLES_DO[role]}
          {role !== "viewer" &&
            " Nobody is shown the variables' values, but whoever can change the code can make the app print them."}
        </p>
        {made && (
          <div className="flex gap-2">
            <AddressField label="Invitation link" url={made.url} className="w-0 flex-1 border" />
            <CopyButton text={made.url} />
          </div>
        )}
        <ul aria-label="Open links" className="space-y-1.5 border-t pt-3 text-[13px] empty:hidden">
          {open.data?.map(({ id, role, expires_at }) => (
            <li key={id} className="flex items-center justify-between gap-2">
              {ROLE_NAMES[role]} link, until {formatDate(expires_at)}
              <Button size="sm" busy={revoke.isPending && revoke.variables === id} onClick={() => revoke.mutate(id)}>
                Revoke
              </Button>
            </li>
          ))}
        </ul>
      </div>
    </Dialog>
  );
}
