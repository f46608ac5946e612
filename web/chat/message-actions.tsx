import { ExternalLink } from "lucide-react";
import { type Snapshot, useSnapshot } from "valtio";
import { Intent, type MessageAction } from "../../worker/protocol/api/messages.ts";
import { MAX_MESSAGE_CHARS } from "../../worker/protocol/common/limits.ts";
import { Button, buttonClass } from "../ui/button.tsx";
import type { ChatStore } from "./chat-store.ts";
import { keepFocusInChat } from "./composer-focus.ts";
import { isChoice, type TimelineEntry } from "./timeline.ts";

const STARTS_A_TURN = ["send", "retry", "undo"];

/** A reply's buttons may take these actions outside the chat. */
export interface AccountActions {
  codexConnected: boolean;
  hasNoMessagesLeft: boolean;
  connectCodex(): void;
  /** This is null for someone who already has a full account. */
  keepWork: (() => void) | null;
}

interface MessageActionsProps {
  onPick(): void;
  chat: ChatStore;
  account: AccountActions;
  reply: TimelineEntry;
  isNewest: boolean;
  /** This is true if the reply's request can still be run, or its question answered, despite later messages. */
  isOpen: boolean;
}

function staysAvailable(action: Snapshot<MessageAction>, { result }: TimelineEntry) {
  // A failed check's buttons are about the version of that moment, so they expire.
  if (action.type === "send") return isChoice(action) && result?.kind !== "failed";
  return action.type !== "undo";
}

function primaryAmong(offered: string[], { codexConnected, hasNoMessagesLeft }: AccountActions) {
  const helpful = [!codexConnected && "connect", "link", hasNoMessagesLeft ? "sign_up" : "retry"];
  return helpful.find((type) => type && offered.includes(type));
}

export function MessageActions({ chat, account, reply, isNewest, isOpen, onPick }: MessageActionsProps) {
  const working = useSnapshot(chat.state).phase === "working";
  const shown = (reply.actions ?? []).filter((action) => {
    if (action.type === "sign_up" && !account.keepWork) return false;
    // A failure may be the connected credential's fault, so "connect" stays. A kept request only lacked one.
    if (action.type === "connect" && account.codexConnected && reply.result?.kind === "kept") return false;
    return action.type === "link" || isNewest || (isOpen && staysAvailable(action, reply));
  });
  if (shown.length === 0) return null;
  const primary = primaryAmong(
    shown.map(({ type }) => type),
    account,
  );

  function send({ content, mode, evidence, intent }: Snapshot<Extract<MessageAction, { type: "send" }>>) {
    if (intent?.type === "scenario") return chat.suggest(content, intent.name);
    // A button turns Ask off only if its reply answered a question, such as a request for a plan.
    if (mode && (mode === "ask" || chat.wasAsked(reply.result?.message_id))) chat.setMode(mode);
    const earlier = isNewest || intent ? undefined : `This answers your earlier reply:\n${reply.content}`;
    chat.send(content, {
      mode,
      answers: reply.id,
      evidence: evidence ?? earlier?.slice(0, MAX_MESSAGE_CHARS).toWellFormed(),
      // Parsing copies the intent out of the read-only snapshot.
      intent: intent && Intent.parse(intent),
    });
  }

  function run(action: Snapshot<MessageAction>) {
    if (STARTS_A_TURN.includes(action.type)) keepFocusInChat();
    if (action.type === "send") send(action);
    if (action.type === "pick") onPick();
    if (action.type === "retry") void chat.retryTurn(action.turn_id);
    if (action.type === "undo") void chat.actOnVersion("undo", action.version_id);
    if (action.type === "connect") account.connectCodex();
    if (action.type === "sign_up") account.keepWork?.();
  }

  return (
    <div className="mt-0.5 flex flex-wrap gap-1.5">
      {shown.map((action) => {
        const key = JSON.stringify(action);
        const variant =
          (isNewest || reply.result?.kind === "kept") && action.type === primary ? "primary" : "secondary";
        const prepare = action.type === "send" ? () => chat.prepare() : undefined;
        return action.type === "link" ? (
          <a
            key={key}
            href={action.url}
            target="_blank"
            rel="noreferrer"
            className={buttonClass({ variant, size: "sm" })}
          >
            {action.label}
            <ExternalLink className="size-3.5" />
          </a>
        ) : (
          <Button
            key={key}
            variant={variant}
            size="sm"
            className="text-left wrap-anywhere"
            disabled={working && STARTS_A_TURN.includes(action.type)}
            onPointerEnter={prepare}
            onFocus={prepare}
            onClick={() => run(action)}
          >
            {action.label}
          </Button>
        );
      })}
    </div>
  );
}
