import { useSnapshot } from "valtio";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { Spinner } from "../ui/spinner.tsx";
import type { ChatStore } from "./chat-store.ts";

const TONE_BY_KIND = { error: "bad", unsent: "bad", saved_offline: "warn", info: "neutral", held: "warn" } as const;

export function ChatNotices({ chat }: { chat: ChatStore }) {
  const { notice, link } = useSnapshot(chat.state);
  const reconnectButton = (label: string) => (
    <Button size="sm" onClick={() => chat.reconnect()}>
      {label}
    </Button>
  );

  return (
    <>
      {notice && (
        <Notice
          tone={TONE_BY_KIND[notice.kind]}
          actions={
            notice.kind === "held" ? (
              <Button size="sm" onClick={() => chat.runHeld()}>
                Turn Ask off and do it
              </Button>
            ) : (
              (notice.kind === "unsent" || notice.kind === "saved_offline") && reconnectButton("Retry")
            )
          }
          onDismiss={() => chat.dismissNotice()}
        >
          {notice.text}
        </Notice>
      )}
      {link === "retrying" && (
        <p role="status" className="flex items-center gap-2 px-1 text-xs text-muted">
          <Spinner className="size-3.5" />
          WebSocket connection error. Reconnecting…
        </p>
      )}
      {(link === "offline" || link === "refused") && (
        <Notice tone="warn" actions={reconnectButton("Reconnect")}>
          Failed to connect to server
        </Notice>
      )}
    </>
  );
}
