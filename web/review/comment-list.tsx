import clsx from "clsx";
import { MapPin, MessagesSquare } from "lucide-react";
import type { ReactNode } from "react";
import { nameElement } from "../../worker/protocol/api/elements.ts";
import type { Comment } from "../../worker/protocol/api/review.ts";
import { formatAge } from "../lib/format.ts";
import { Badge } from "../ui/badge.tsx";
import { EmptyState } from "../ui/empty-state.tsx";
import { useNow } from "../ui/use-now.ts";
import { labelOf } from "./pin-store.ts";
import { Replies, type Replying } from "./replies.tsx";
import { Signature } from "./signature.tsx";

const pageName = (path: string) => (path === "/" ? "the home page" : path);

export const PinNumber = ({ comment }: { comment: Pick<Comment, "number" | "team_only" | "resolved"> }) => (
  <span
    className={clsx(
      "grid h-5 min-w-5 shrink-0 place-items-center rounded-full px-1 text-[11px] font-semibold",
      comment.resolved ? "bg-sunken text-muted" : "bg-accent text-white",
    )}
  >
    {labelOf(comment)}
  </span>
);

interface CommentListProps {
  comments: Comment[];
  chosenId?: string;
  whenEmpty: string;
  replying: Replying;
  onShow(comment: Comment): void;
  actions?(comment: Comment): ReactNode;
}

/** Lists comments newest first. A resolved one keeps its position, so that nothing moves under the pointer. */
export function CommentList({ comments, chosenId, whenEmpty, replying, onShow, actions }: CommentListProps) {
  const now = useNow(60_000);
  if (comments.length === 0) {
    return (
      <EmptyState icon={<MessagesSquare />} title="No comments yet">
        {whenEmpty}
      </EmptyState>
    );
  }
  return (
    <ol aria-label="Comments" className="divide-y">
      {comments.toReversed().map((comment) => {
        const { id, team_only, text, element, page_path, version_id, resolved, created_at } = comment;
        const place = element ? `${nameElement(element)} on ${pageName(page_path)}` : `On ${pageName(page_path)}`;
        return (
          <li key={id} className={clsx("flex gap-2.5 p-4", id === chosenId && "bg-accent-soft")}>
            <PinNumber comment={comment} />
            <div className="min-w-0 flex-1 space-y-1.5">
              <p className="flex flex-wrap items-center gap-x-2">
                <Signature of={comment} />
                <span className="mr-auto text-xs text-muted">
                  {formatAge(created_at, now)} · version {version_id}
                </span>
                {team_only && <Badge>Team only</Badge>}
                {resolved && <Badge tone="good">Resolved</Badge>}
              </p>
              <p className={clsx("wrap-anywhere whitespace-pre-wrap", resolved && "text-muted")}>{text}</p>
              <button
                type="button"
                title="Show in the app"
                className="flex min-h-6 max-w-full items-center gap-1 rounded text-xs font-medium text-accent-ink hover:underline"
                onClick={() => onShow(comment)}
              >
                <MapPin className="size-3.5!" />
                <span className="sr-only">Show </span>
                <span className="truncate">{place}</span>
              </button>
              <Replies comment={comment} {...replying} />
              {actions?.(comment)}
            </div>
          </li>
        );
      })}
    </ol>
  );
}
