import { RotateCw } from "lucide-react";
import { useSnapshot } from "valtio";
import { Button } from "../ui/button.tsx";
import { ProjectChecks } from "../ui/project-checks.tsx";
import { useMay } from "../ui/role.tsx";
import { useStickToEnd } from "../ui/use-stick-to-end.ts";
import { AskCard } from "./ask-card.tsx";
import type { ChatStore } from "./chat-store.ts";
import { LOG_ID } from "./composer-focus.ts";
import { type AccountActions, MessageActions } from "./message-actions.tsx";
import { MessageItem } from "./message-item.tsx";
import { ProgressBubble } from "./progress-bubble.tsx";
import { hasEarlier, latestChange, openReplies, requestToQuote, timeline, toCheckAgain } from "./timeline.ts";
import { Welcome } from "./welcome.tsx";
import { statusLine } from "./wording.ts";

interface MessageListProps {
  chat: ChatStore;
  sessionId: string;
  account: AccountActions;
  onPick(): void;
  onTry(path: string): void;
}

export function MessageList({ chat, sessionId, account, onPick, onTry }: MessageListProps) {
  const state = useSnapshot(chat.state);
  const entries = timeline(state);
  const newestReply = entries.findLast(({ role, ask }) => role !== "user" && !ask);
  const currentChangeId = latestChange(state.stored)?.id;
  const open = openReplies(entries);
  const mayEdit = useMay("editor");
  const toCheck = mayEdit ? toCheckAgain(state.stored) : undefined;
  const scroller = useStickToEnd(entries.findLast(({ role }) => role === "user")?.key);
  const working = state.phase === "working";
  // A request that was kept or stopped did not go wrong, whatever status followed it. The progress is read only between
  // turns, or each step of a turn would render every message again.
  const wentWrong =
    !working && state.progress.status === "error" && (entries.at(-1)?.result?.kind ?? "failed") === "failed";

  return (
    <div
      ref={scroller}
      id={LOG_ID}
      role="log"
      aria-label="Messages"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard can scroll only what it can focus
      tabIndex={0}
      className="relative min-h-0 flex-1 overflow-y-auto -outline-offset-2"
    >
      <div className="space-y-4 p-3.5">
        {hasEarlier(state.stored) ? (
          <Button size="sm" className="w-full" onClick={() => chat.loadEarlier()}>
            Show earlier messages
          </Button>
        ) : (
          mayEdit && <Welcome demoId={state.session?.demo_id ?? null} isFresh={entries.length === 0} />
        )}
        {entries.map((entry, index) => (
          <MessageItem
            key={entry.key}
            sessionId={sessionId}
            entry={entry}
            quoted={requestToQuote(entry, entries[index - 1])}
            canCheckAgain={entry.key === toCheck?.replyId}
            onTry={onTry}
            onResend={() => chat.reconnect()}
            onWithdraw={(turnId) => chat.withdrawTurn(turnId)}
          >
            {entry.key === toCheck?.replyId && (
              <Button
                size="sm"
                className="self-start"
                disabled={working}
                onClick={() => chat.actOnVersion("check", toCheck.versionId)}
              >
                <RotateCw className="size-3.5" />
                Check again
              </Button>
            )}
            <ProjectChecks
              runs={entry.result?.project_checks}
              onFix={entry.key === currentChangeId ? (request) => chat.sendFix(request) : undefined}
              disabled={working}
            />
            {entry.ask && mayEdit && <AskCard chat={chat} id={entry.key} ask={entry.ask} answer={entry.answer} />}
            {entry.actions && mayEdit && (
              <MessageActions
                chat={chat}
                account={account}
                reply={entry}
                isNewest={entry === newestReply}
                onPick={onPick}
                isOpen={open.has(entry)}
              />
            )}
          </MessageItem>
        ))}
        {working && <ProgressBubble chat={chat} />}
        {wentWrong && <p className="pl-8.5 text-xs text-muted">{statusLine("error")}</p>}
      </div>
    </div>
  );
}
