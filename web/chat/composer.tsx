import clsx from "clsx";
import { ArrowUp, ImagePlus, MessageCircleQuestion } from "lucide-react";
import { type ClipboardEvent, type KeyboardEvent, type ReactNode, useRef } from "react";
import { useSnapshot } from "valtio";
import { ImageType } from "../../worker/protocol/api/attachments.ts";
import { Effort } from "../../worker/protocol/api/messages.ts";
import { sessionsApi } from "../lib/api/sessions.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { ElementChip, ImageChip } from "../ui/chips.tsx";
import { isSending, isUploading } from "./chat-state.ts";
import type { ChatStore } from "./chat-store.ts";
import { COMPOSER_ID } from "./composer-focus.ts";
import { attachImages, removeImage } from "./draft-images.ts";
import { openQuestion } from "./timeline.ts";
import { useFileDrop } from "./use-file-drop.ts";

/** Safari ends the composition before the key event that confirms it, and marks that event only by this code. */
const IME_KEY_CODE = 229;

export function Composer({ chat, sessionId, note }: { chat: ChatStore; sessionId: string; note: ReactNode }) {
  // The snapshot is synchronous, or the caret would jump to the end on every key.
  const state = useSnapshot(chat.state, { sync: true });
  const sending = isSending(state);
  const isAsking = state.mode === "ask";
  const usualHint = isAsking
    ? "Ask about the app, or for a plan. Nothing changes."
    : "Describe what you'd like to change...";
  const input = useRef<HTMLTextAreaElement>(null);
  const filePicker = useRef<HTMLInputElement>(null);

  const attach = (files: File[]) => void attachImages(chat.state, files, (file) => sessionsApi.attach(sessionId, file));
  const isDropping = useFileDrop(attach);

  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== "Enter" || event.shiftKey) return;
    if (event.nativeEvent.isComposing || event.keyCode === IME_KEY_CODE) return;
    event.preventDefault();
    chat.sendDraft();
  }

  function onPaste(event: ClipboardEvent) {
    const { files, types } = event.clipboardData;
    // Office programs add a picture of the copied text to the clipboard, which must not be attached.
    if (files.length === 0 || (types.includes("text/plain") && types.includes("text/html"))) return;
    event.preventDefault();
    attach([...files]);
  }

  return (
    <form
      className={clsx(
        "rounded-xl border bg-surface shadow-xs has-[textarea:focus]:border-accent-ink has-[textarea:focus]:ring-2 has-[textarea:focus]:ring-accent/25",
        isDropping ? "border-dashed border-accent-ink ring-4 ring-accent/25" : "border-line-strong",
      )}
      onSubmit={(event) => {
        event.preventDefault();
        chat.sendDraft();
        input.current?.focus();
      }}
    >
      <ul aria-label="Attached" className="flex max-h-28 flex-wrap gap-1.5 overflow-y-auto px-2 pt-2 empty:hidden">
        {state.draftElements.map((element, index) => (
          <ElementChip
            key={element.selector}
            element={element}
            onRemove={() => chat.selectElements(chat.state.draftElements.toSpliced(index, 1))}
          />
        ))}
        {state.draftImages.map(({ key, name, attachment }) => (
          <ImageChip
            key={key}
            sessionId={sessionId}
            name={name}
            attachment={attachment}
            onRemove={() => removeImage(chat.state, key)}
          />
        ))}
      </ul>
      <textarea
        ref={input}
        id={COMPOSER_ID}
        rows={3}
        aria-label="Your request"
        placeholder={openQuestion(state) ? "Answer Codex's question..." : usualHint}
        className="block w-full resize-none px-3 pt-2.5 text-base/5 outline-none placeholder:text-muted md:text-sm/5"
        value={state.draft}
        onChange={(event) => chat.setDraft(event.target.value)}
        onKeyDown={onKeyDown}
        onPaste={onPaste}
      />
      <div className="flex items-center gap-0.5 p-1.5">
        <input
          ref={filePicker}
          type="file"
          hidden
          multiple
          accept={ImageType.options.join()}
          onChange={({ target }) => {
            attach([...(target.files ?? [])]);
            target.value = "";
          }}
        />
        <IconButton icon={ImagePlus} label="Attach images" onClick={() => filePicker.current?.click()} />
        <Button
          variant="ghost"
          size="sm"
          title="Codex answers or proposes a plan, and changes nothing"
          aria-pressed={isAsking}
          className="aria-pressed:bg-accent-soft aria-pressed:text-accent-ink"
          onClick={() => {
            chat.setMode(isAsking ? "change" : "ask");
            input.current?.focus();
          }}
        >
          <MessageCircleQuestion />
          Ask
        </Button>
        <select
          aria-label="Effort"
          title="Thorough thinks for longer, with the strongest model, and uses more of your plan or credit"
          className="mr-auto min-h-8 min-w-0 rounded-lg bg-surface px-1 text-[13px] font-medium text-muted hover:bg-sunken"
          value={state.effort}
          onChange={({ target }) => chat.setEffort(Effort.parse(target.value))}
        >
          <option value="quick">Quick</option>
          <option value="thorough">Thorough</option>
        </select>
        <Button
          type="submit"
          variant="primary"
          size="sm"
          busy={sending}
          disabled={!state.draft.trim() || isUploading(state)}
        >
          {sending ? "Sending..." : "Send"}
          {!sending && <ArrowUp />}
        </Button>
      </div>
      <div className="flex flex-wrap justify-between gap-x-3 border-t px-3 py-1.5 text-xs text-muted empty:hidden">
        {note}
      </div>
    </form>
  );
}
