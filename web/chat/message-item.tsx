import clsx from "clsx";
import type { ReactNode } from "react";
import { versionsApi } from "../lib/api/versions.ts";
import { formatTime } from "../lib/format.ts";
import { Badge } from "../ui/badge.tsx";
import { ChangePictures } from "../ui/change-pictures.tsx";
import { Folded } from "../ui/folded.tsx";
import { MessageText } from "../ui/message-text.tsx";
import { For } from "../ui/role.tsx";
import { VerdictLine } from "../ui/verdict-line.tsx";
import { Avatar } from "./avatar.tsx";
import { MessageAttachments } from "./message-attachments.tsx";
import { ResultLabel } from "./result-label.tsx";
import type { TimelineEntry } from "./timeline.ts";
import { TurnDetails } from "./turn-details.tsx";

interface MessageItemProps {
  sessionId: string;
  entry: TimelineEntry;
  /** This is the text of the request that the reply is about. */
  quoted: string | undefined;
  canCheckAgain: boolean;
  onTry(path: string): void;
  onResend(): void;
  onWithdraw(turnId: string): void;
  children: ReactNode;
}

export function MessageItem({
  sessionId,
  entry,
  quoted,
  canCheckAgain,
  onTry,
  onResend,
  onWithdraw,
  children,
}: MessageItemProps) {
  const { role, createdAt, result, delivery, queuedTurnId, author } = entry;
  const isUser = role === "user";
  const pictureUrl = (pictureId: string) =>
    versionsApi.pictureUrl(sessionId, result?.version_id ?? result?.attempt_version_id ?? 0, pictureId);
  return (
    <article
      data-role={role}
      aria-label={isUser ? (author?.name ?? "You") : "Reply"}
      className={clsx("flex gap-2.5", isUser && "flex-row-reverse")}
    >
      {!isUser && <Avatar />}
      <div className={clsx("flex min-w-0 flex-1 flex-col gap-1.5", isUser && "items-end pl-8")}>
        {isUser && author && <bdi className="max-w-full truncate text-xs font-medium text-muted">{author.name}</bdi>}
        {quoted && <p className="truncate border-l-2 border-line-strong pl-2 text-xs text-muted">About: {quoted}</p>}
        <div
          data-content
          className={clsx(
            "max-w-full leading-5.5",
            isUser && ["rounded-xl rounded-tr-sm px-3 py-2", author ? "bg-sunken" : "bg-accent-soft"],
            result?.kind === "failed" && "rounded-xl rounded-tl-sm bg-bad-soft px-3 py-2",
          )}
        >
          <MessageText message={entry} />
        </div>
        <MessageAttachments sessionId={sessionId} entry={entry} />
        {entry.evidence && (
          <Folded title="Sent along with it">
            <p className="font-mono text-[11px]/4 wrap-anywhere whitespace-pre-wrap">{entry.evidence}</p>
          </Folded>
        )}
        {result?.pictures && <ChangePictures pages={result.pictures} urlOf={pictureUrl} />}
        {result?.verdict && (
          <VerdictLine
            verdict={result.verdict}
            reply={entry.content}
            canCheckAgain={canCheckAgain}
            pictureUrl={pictureUrl}
            onTry={onTry}
          />
        )}
        {children}
        <div className="flex flex-wrap items-center gap-x-2 text-[11px] text-muted">
          {result && <ResultLabel result={result} />}
          {entry.mode === "ask" && <Badge>Ask</Badge>}
          {delivery === "queued" && <Badge>Queued</Badge>}
          {queuedTurnId && (
            <For least="editor">
              <button type="button" className="link py-1 text-xs" onClick={() => onWithdraw(queuedTurnId)}>
                Withdraw
              </button>
            </For>
          )}
          {delivery === "failed" && (
            <button type="button" className="rounded font-medium text-bad underline" onClick={onResend}>
              Not delivered. Try again
            </button>
          )}
          <time dateTime={createdAt}>{formatTime(createdAt)}</time>
          {result && <TurnDetails result={result} />}
        </div>
      </div>
    </article>
  );
}
