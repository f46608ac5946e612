import { MessageSquare, Pencil, Trash2 } from "lucide-react";
import { Link } from "react-router";
import type { Work } from "../../worker/protocol/api/apps.ts";
import type { ServerState } from "../../worker/protocol/api/preview.ts";
import { versionsApi } from "../lib/api/versions.ts";
import { formatAge } from "../lib/format.ts";
import { identity } from "../lib/identity.ts";
import { Badge, ServerBadge } from "../ui/badge.tsx";
import { IconButton } from "../ui/button.tsx";
import { People } from "../ui/people.tsx";
import { DECISIONS, describeOverlap, STATES } from "./work-wording.ts";

interface SessionRowProps {
  session: Work;
  appName: string | undefined;
  status: ServerState["status"];
  onOpen(dialog: "rename" | "delete"): void;
}

export function SessionRow({ session, appName, status, onOpen }: SessionRowProps) {
  const { id, title, description, role, state, thumbnail, people, is_behind, is_published, decision, overlaps } =
    session;
  const mayDelete = role === "owner" || (role === "editor" && session.created_by === identity.user?.id);
  const [overlap] = overlaps;
  return (
    <li className="flex items-center gap-1 rounded-lg pr-1 hover:bg-canvas">
      <Link to={`/chat/${id}`} className="flex min-w-0 flex-1 items-start gap-3 rounded-lg p-2">
        <span className="grid aspect-[8/5] w-14 shrink-0 place-items-center overflow-hidden rounded-md border bg-accent-soft text-accent-ink sm:w-24">
          {thumbnail ? (
            <img
              alt=""
              loading="lazy"
              className="aspect-[8/5] w-full object-cover object-top"
              src={versionsApi.pictureUrl(id, thumbnail.version_id, thumbnail.picture_id)}
            />
          ) : (
            <MessageSquare />
          )}
        </span>
        <div className="min-w-0">
          <p className="truncate font-medium">{title}</p>
          <p className="truncate text-[13px] text-muted">
            {[appName, `Updated ${formatAge(session.updated_at, Date.now())}`, description].filter(Boolean).join(" · ")}
          </p>
          <div className="mt-1 flex flex-wrap items-center gap-1.5">
            {!(state === "draft" && is_published) && <Badge tone={STATES[state].tone}>{STATES[state].label}</Badge>}
            {decision && state !== "merged" && (
              <Badge tone={DECISIONS[decision].tone}>{DECISIONS[decision].label}</Badge>
            )}
            {is_published && <Badge tone="good">Published</Badge>}
            {status !== "stopped" && <ServerBadge status={status} />}
            {session.is_working && (
              <Badge tone="accent" dot>
                Working on a request
              </Badge>
            )}
            {session.newer_base !== null && <Badge tone="warn">On an older base</Badge>}
            {is_behind && <Badge tone="warn">Behind the repository</Badge>}
            {session.app_id && <People label="On it" people={people} />}
          </div>
          {overlap && (
            <p className="mt-1 text-xs wrap-anywhere text-warn">
              {describeOverlap(overlap)}
              {overlaps.length > 1 && " So do others."}
            </p>
          )}
        </div>
      </Link>
      <div className="flex max-sm:flex-col">
        {role !== "viewer" && <IconButton icon={Pencil} label={`Rename ${title}`} onClick={() => onOpen("rename")} />}
        {mayDelete && <IconButton icon={Trash2} label={`Delete ${title}`} onClick={() => onOpen("delete")} />}
      </div>
    </li>
  );
}
