import { useMutation, useQuery } from "@tanstack/react-query";
import { CircleCheck, CircleDashed, CircleMinus, CircleSlash, CircleX, RefreshCw, Sparkles } from "lucide-react";
import type { ReactNode } from "react";
import type { PullItem, PullRequest } from "../../worker/protocol/api/pull-request.ts";
import { errorText } from "../lib/api-error.ts";
import { formatAge } from "../lib/format.ts";
import { queryClient } from "../lib/query-client.ts";
import { Badge } from "../ui/badge.tsx";
import { Button, IconButton } from "../ui/button.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { Notice } from "../ui/notice.tsx";
import { Sheet } from "../ui/sheet.tsx";
import type { Tone } from "../ui/tone.ts";
import { useNow } from "../ui/use-now.ts";
import { exportApi, exportStatusQuery, pullQuery } from "./api.ts";
import { BringInButton } from "./bring-in-button.tsx";
import { GitHubLink } from "./github-link.tsx";

const CHECK_ICONS: Partial<Record<string, ReactNode>> = {
  passed: <CircleCheck className="text-good" />,
  failed: <CircleX className="text-bad" />,
  cancelled: <CircleSlash className="text-warn" />,
  running: <CircleDashed className="text-warn" />,
  skipped: <CircleMinus className="text-muted" />,
};

/** Returns the state of the pull request that most needs the user's attention. */
export function pullBadge({ state, checks, comments, new_commits }: PullRequest): { label: string; tone: Tone } {
  const reviews = new Map(comments.flatMap((comment) => (comment.state ? [[comment.name, comment.state]] : [])));
  const states = [...checks.map((check) => check.state), ...reviews.values()];
  if (state === "merged") return { label: "Merged", tone: "good" };
  if (state === "closed") return { label: "Closed", tone: "neutral" };
  if (new_commits?.length) return { label: "New commits", tone: "warn" };
  if (states.includes("failed")) return { label: "Checks fail", tone: "bad" };
  if (states.includes("changes_requested")) return { label: "Changes asked for", tone: "warn" };
  if (states.includes("cancelled")) return { label: "Check cancelled", tone: "warn" };
  if (states.includes("running")) return { label: "Checks running", tone: "neutral" };
  if (states.includes("approved")) return { label: "Approved", tone: "good" };
  return { label: state === "draft" ? "Draft" : "Open", tone: "accent" };
}

interface PullSheetProps {
  sessionId: string;
  pull: PullRequest;
  onStarted(): void;
  onHandOff(): void;
  onClose(): void;
}

export function PullSheet({ sessionId, pull, onStarted, onHandOff, onClose }: PullSheetProps) {
  const { number, title, url, state, checks, comments, problem, new_commits = [] } = pull;
  const now = useNow(60_000);
  const onSuccess = (news: PullRequest | null) => queryClient.setQueryData(pullQuery(sessionId).queryKey, news);
  const refresh = useMutation({ mutationFn: () => exportApi.refreshPull(sessionId), onSuccess });
  const address = useMutation({ mutationFn: (id: string) => exportApi.address(sessionId, id), onSuccess });
  const { label, tone } = pullBadge(pull);
  const error = address.error ?? refresh.error;
  const isOpen = state === "open" || state === "draft";
  const run = useQuery(exportStatusQuery(sessionId)).data?.run;

  function actionFor({ id, progress }: PullItem) {
    if (!isOpen) return null;
    if (progress === "working") return <p className="text-xs text-muted">Codex is at it.</p>;
    if (progress === "replied") return <p className="text-xs text-muted">Addressed, and replied to.</p>;
    return progress === "ready" ? (
      <Button size="sm" variant="primary" onClick={onHandOff}>
        Send the result, with a reply
      </Button>
    ) : (
      <Button
        size="sm"
        busy={address.isPending && address.variables === id}
        onClick={() => address.mutate(id, { onSuccess: onStarted })}
      >
        <Sparkles />
        Have Codex address it
      </Button>
    );
  }

  return (
    <Sheet title={`Pull request #${number}`} description={title || "On GitHub"} onClose={onClose}>
      <div className="space-y-3 border-b p-4 sm:px-5">
        <div className="flex items-center gap-2">
          <Badge tone={tone}>{label}</Badge>
          <span className="mr-auto" />
          {state !== "merged" && (
            <IconButton
              icon={RefreshCw}
              label="Ask GitHub now"
              disabled={refresh.isPending}
              onClick={() => refresh.mutate()}
            />
          )}
          <GitHubLink url={url} size="sm" />
        </div>
        {state === "draft" && (
          <p className="text-xs text-muted">
            It is a draft. Choose Ready for review on GitHub, so that it can be merged.
          </p>
        )}
        {isOpen && run?.status === "done" && run.is_outdated && (
          <Notice
            tone="accent"
            actions={
              <Button size="sm" onClick={onHandOff}>
                Read and send it
              </Button>
            }
          >
            {run.detail}
          </Notice>
        )}
        {problem && <Notice tone="warn">{problem}</Notice>}
        {error && <Notice>{errorText(error)}</Notice>}
      </div>
      {new_commits.length > 0 && (
        <section aria-label="New commits" className="space-y-2 border-b p-4 sm:px-5">
          <h3 className="font-semibold">New commits</h3>
          <p className="text-muted">Engineers have pushed these. Your preview does not have them yet.</p>
          <ul className="space-y-1">
            {new_commits.map(({ sha, name, subject }) => (
              <li key={sha} className="wrap-anywhere">
                {subject} <bdi className="text-xs text-muted">{name}</bdi>
              </li>
            ))}
          </ul>
          <BringInButton sessionId={sessionId} onStarted={onStarted} />
        </section>
      )}
      <Listing title="Checks" whenEmpty="None has reported yet.">
        {checks.map((check) => (
          <li key={check.id} className="space-y-1.5">
            <p className="flex items-center gap-2">
              {CHECK_ICONS[check.state ?? ""]}
              <span className="min-w-0 flex-1 wrap-anywhere">{check.name}</span>
              <span className="text-xs text-muted first-letter:uppercase">{check.state}</span>
            </p>
            {check.state === "failed" && <div className="pl-6">{actionFor(check)}</div>}
            {check.state === "cancelled" && (
              <p className="pl-6 text-xs text-muted">It may block the merge until it is run again on GitHub.</p>
            )}
          </li>
        ))}
      </Listing>
      <Listing title="Comments" whenEmpty="Nobody has commented yet.">
        {comments.map((comment) => (
          <li key={comment.id} className="space-y-1.5 rounded-xl border p-3">
            <p className="flex flex-wrap items-center gap-x-2">
              <bdi className="max-w-full truncate font-semibold">{comment.name}</bdi>
              <span className="mr-auto text-xs text-muted">
                {comment.created_at && formatAge(comment.created_at, now)}
              </span>
              {comment.state === "approved" && <Badge tone="good">Approved</Badge>}
              {comment.state === "changes_requested" && <Badge tone="warn">Asks for changes</Badge>}
            </p>
            {comment.path && (
              <p className="font-mono text-xs wrap-anywhere text-muted">
                {comment.path}
                {comment.line && `, line ${comment.line}`}
              </p>
            )}
            <Markdown text={comment.text.replace(/<!--[\s\S]*?-->/g, "")} />
            {comment.text && !comment.is_ours && actionFor(comment)}
          </li>
        ))}
      </Listing>
    </Sheet>
  );
}

const Listing = ({ title, whenEmpty, children }: { title: string; whenEmpty: string; children: ReactNode[] }) => (
  <section aria-label={title} className="p-4 sm:px-5">
    <h3 className="mb-2 font-semibold">{title}</h3>
    {children.length > 0 ? <ul className="space-y-2.5">{children}</ul> : <p className="text-muted">{whenEmpty}</p>}
  </section>
);
