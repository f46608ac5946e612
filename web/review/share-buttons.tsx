import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { MessagesSquare, Share2 } from "lucide-react";
import { type ReactNode, useEffect, useMemo, useState } from "react";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { For, useMay } from "../ui/role.tsx";
import { Sheet } from "../ui/sheet.tsx";
import { CommentActions } from "./comment-actions.tsx";
import { CommentList } from "./comment-list.tsx";
import { DecisionList, MemberDecision } from "./decisions.tsx";
import { Fetched } from "./fetched.tsx";
import type { PinStore } from "./pin-store.ts";
import { changesToShareQuery, commentsQuery, decisionsQuery, refetchComments, sharingApi } from "./review-api.ts";

interface ShareButtonsProps {
  sessionId: string;
  /** This is the current version, as the chat knows it. */
  versionId: number | undefined;
  pins: PinStore;
  /** The comment box is given only for a session that has members. */
  commentBox: ReactNode;
  onShare(): void;
  onSent(): void;
}

/** Shows the button for the review link and, once there are comments, the button for those. */
export function ShareButtons({ sessionId, versionId, pins, commentBox, onShare, onSent }: ShareButtonsProps) {
  const [showsComments, setShowsComments] = useState(false);
  const query = useQuery(commentsQuery(sessionId));
  const comments = useMemo(() => query.data ?? [], [query.data]);
  useEffect(() => pins.follow(comments), [pins, comments]);
  const open = comments.filter(({ resolved }) => !resolved).length;
  const { data: decided } = useQuery(decisionsQuery(sessionId, versionId));
  const current = decided?.decisions.filter(({ version_id }) => version_id === decided.version_id) ?? [];
  const { data: changes } = useQuery({ ...changesToShareQuery(sessionId), enabled: useMay("editor") });
  const unread = changes?.filter(({ is_new }) => is_new).length ?? 0;
  const refetch = () => refetchComments(sessionId);
  const close = () => setShowsComments(false);

  return (
    <>
      <span role="status" className="sr-only">
        {open > 0 && `Open comments: ${open}`}
      </span>
      {(comments.length > 0 || !!decided?.decisions.length) && (
        <Button size="sm" variant="ghost" aria-label={`Comments, ${open} open`} onClick={() => setShowsComments(true)}>
          <MessagesSquare />
          <span className="max-xl:hidden">Comments</span>
          <span
            className={clsx("min-w-5 rounded-full px-1 text-[11px]/5", open > 0 ? "bg-accent text-white" : "bg-sunken")}
          >
            {open}
          </span>
        </Button>
      )}
      {current.some(({ outcome }) => outcome === "changes_requested") ? (
        <Badge tone="warn">Changes asked for</Badge>
      ) : (
        current.length > 0 &&
        (current.some(({ is_member }) => is_member) ? (
          <Badge tone="good">Approved</Badge>
        ) : (
          <Badge>Approved by link</Badge>
        ))
      )}
      <For least="editor">
        <Button
          size="sm"
          title={unread > 0 ? "Reviewers do not get the text and pictures of your latest changes yet" : undefined}
          onClick={onShare}
        >
          <Share2 />
          Share
          {unread > 0 && <span aria-hidden className="size-1.5 rounded-full bg-accent" />}
        </Button>
      </For>
      {showsComments && (
        <Sheet
          title="Comments"
          description={`From your ${commentBox ? "team and your " : ""}review link. Codex sees one only when you send it.`}
          onClose={close}
        >
          <Fetched query={query} what="the comments">
            {decided && <DecisionList {...decided} />}
            <CommentList
              replying={{ send: (id, reply) => sharingApi.reply(sessionId, id, reply).then(refetch) }}
              comments={comments}
              whenEmpty="Those of your reviewers appear here as they are written."
              onShow={(comment) => {
                pins.choose(comment);
                close();
              }}
              actions={(comment) => (
                <For least="editor">
                  <CommentActions
                    sessionId={sessionId}
                    comment={comment}
                    onSent={() => {
                      close();
                      onSent();
                    }}
                  />
                </For>
              )}
            />
          </Fetched>
          {commentBox && (
            <div className="space-y-3 border-t p-4">
              {commentBox}
              <MemberDecision sessionId={sessionId} versionId={versionId} />
            </div>
          )}
        </Sheet>
      )}
    </>
  );
}
