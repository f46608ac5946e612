import { useMutation, useQuery } from "@tanstack/react-query";
import { UserMinus, UserPlus } from "lucide-react";
import { useState } from "react";
import { Link, useNavigate } from "react-router";
import { useSnapshot } from "valtio";
import type { App, Member } from "../../worker/protocol/api/apps.ts";
import { membersApi } from "../lib/api/apps.ts";
import { errorText } from "../lib/api-error.ts";
import { identity } from "../lib/identity.ts";
import { appQuery, refetchApps, workQuery } from "../lib/queries.ts";
import { Badge } from "../ui/badge.tsx";
import { Button, IconButton } from "../ui/button.tsx";
import { ConfirmDialog } from "../ui/confirm-dialog.tsx";
import { Notice } from "../ui/notice.tsx";
import { ROLE_NAMES } from "../ui/role.tsx";
import { SectionCard } from "../ui/section-card.tsx";
import { InviteDialog } from "./invite-dialog.tsx";
import { RoleSelect } from "./role-select.tsx";

export function MembersCard({ app }: { app: App }) {
  const navigate = useNavigate();
  const ownId = useSnapshot(identity).user?.id;
  const members = useQuery({
    queryKey: [...appQuery(app.id).queryKey, "members"],
    queryFn: () => membersApi.list(app.id),
    staleTime: 0,
  });
  const setRole = useMutation({
    mutationFn: ({ user_id, role }: Member) => membersApi.setRole(app.id, user_id, role),
    onSuccess: refetchApps,
  });
  const [isInviting, setIsInviting] = useState(false);
  const [leaving, setLeaving] = useState<Member | null>(null);
  const [replaced, setReplaced] = useState<string[]>([]);
  const { data: sessions } = useQuery({ ...workQuery(app.id), enabled: replaced.length > 0 });
  const isOwner = app.role === "owner";
  const error = setRole.error ?? members.error;
  const invite = isOwner && (
    <Button size="sm" onClick={() => setIsInviting(true)}>
      <UserPlus />
      Invite
    </Button>
  );

  async function remove({ user_id }: Member) {
    setReplaced((await membersApi.remove(app.id, user_id)).replaced_review_links);
    if (user_id === ownId) await navigate("/dashboard");
    await refetchApps();
  }

  return (
    <SectionCard title="People" aside={invite}>
      {error && <Notice className="mb-3">{errorText(error)}</Notice>}
      {replaced.length > 0 && (
        <Notice tone="warn" className="mb-3" title="Reviewers need a new link" onDismiss={() => setReplaced([])}>
          <p>The old ones have stopped working. Copy each from Share, in:</p>
          {replaced.map((id) => (
            <Link key={id} to={`/chat/${id}`} className="block truncate underline">
              {sessions?.find((session) => session.id === id)?.title ?? "The session"}
            </Link>
          ))}
        </Notice>
      )}
      <ul className="space-y-2.5">
        {members.data?.map((member) => {
          const { user_id, name, email, role } = member;
          return (
            <li key={user_id} className="flex items-center gap-1.5">
              <div className="min-w-0 flex-1">
                <p className="truncate font-medium">
                  <bdi>{name}</bdi>
                  {user_id === ownId && <span className="font-normal text-muted"> (you)</span>}
                  {member.is_disabled && <span className="font-normal text-muted"> (disabled)</span>}
                </p>
                {email !== name && <p className="truncate text-[13px] text-muted">{email}</p>}
              </div>
              {isOwner ? (
                <RoleSelect
                  aria-label={`Role of ${name}`}
                  value={role}
                  onRole={(next) => setRole.mutate({ ...member, role: next })}
                />
              ) : (
                <Badge>{ROLE_NAMES[role]}</Badge>
              )}
              {(isOwner || user_id === ownId) && (
                <IconButton
                  icon={UserMinus}
                  label={user_id === ownId ? "Leave this app" : `Remove ${name}`}
                  onClick={() => setLeaving(member)}
                />
              )}
            </li>
          );
        })}
      </ul>
      {isInviting && <InviteDialog app={app} onClose={() => setIsInviting(false)} />}
      {leaving && (
        <ConfirmDialog
          title={leaving.user_id === ownId ? "Leave this app?" : "Remove this member?"}
          description={`${leaving.name} loses access at once, and their waiting requests are withdrawn. Their work stays. Invitation links that they made or used stop working. Review links are replaced, so reviewers need the new ones. What is published stays public.`}
          confirmLabel={leaving.user_id === ownId ? "Leave" : "Remove"}
          failure="Failed to remove the member"
          action={() => remove(leaving)}
          onClose={() => setLeaving(null)}
        />
      )}
    </SectionCard>
  );
}
