import { ArrowUp } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useRef } from "react";
import { useSnapshot } from "valtio";
import { Button } from "../ui/button.tsx";
import { isSending } from "./chat-state.ts";
import type { ChatStore } from "./chat-store.ts";

/** Safari ends the composition before the key event that confirms it, and marks that event only by this code. */
const IME_KEY_CODE = 229;

export function Composer({ chat, note }: { chat: ChatStore; note: ReactNode }) {
  // Synchronous, or the caret would jump to the end on every key.
  const state = useSnapshot(chat.state, { sync: true });
  const sending = isSending(state);
  const input = useRef<HTMLTextAreaElement>(null);

  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== "Enter" || event.shiftKey) return;
    if (event.nativeEvent.isComposing || event.keyCode === IME_KEY_CODE) return;
    event.preventDefault();
    chat.sendDraft();
  }

  return (
    <form
      className="rounded-xl border border-line-strong bg-surface shadow-xs has-[textarea:focus]:border-accent-ink has-[textarea:focus]:ring-2 has-[textarea:focus]:ring-accent/25"
      onSubmit={(event) => {
        event.preventDefault();
        chat.sendDraft();
        input.current?.focus();
      }}
    >
      <textarea
        ref={input}
        rows={3}
        aria-label="Your request"
        placeholder="Describe what you'd like to change..."
        className="block w-full resize-none px-3 pt-2.5 text-base/5 outline-none placeholder:text-muted md:text-sm/5"
        value={state.draft}
        onChange={(event) => chat.setDraft(event.target.value)}
        onKeyDown={onKeyDown}
      />
      <div className="flex items-center justify-between gap-2 p-2 pl-3">
        <div className="min-w-0 text-xs text-muted">{note}</div>
        <Button type="submit" variant="primary" size="sm" busy={sending} disabled={!state.draft.trim()}>
          {sending ? "Sending..." : "Send"}
          {!sending && <ArrowUp />}
        </Button>
      </div>
    </form>
  );
}
