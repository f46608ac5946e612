import type { Snapshot } from "valtio";
import { type Message, splitNotes } from "../../worker/protocol/api/messages.ts";
import { Markdown } from "./markdown.tsx";

type Props = { message: Snapshot<Pick<Message, "content" | "result">>; inline?: boolean };

/** Only Codex writes Markdown. Every other reply may quote the user, whose text stays as they typed it. */
export function MessageText({ message, inline }: Props) {
  const { text, notes } = splitNotes(message);
  const isMarkdown = message.result?.made_by === "codex" || message.result?.made_by === "update";
  return (
    <>
      {isMarkdown ? (
        <Markdown text={text} inline={inline} />
      ) : (
        <p className={inline ? "wrap-anywhere" : "wrap-anywhere whitespace-pre-wrap"}>{text}</p>
      )}
      {notes && !inline && (
        <div role="note" className="mt-2 border-l-2 border-warn pl-2.5 text-[13px]/5">
          <Markdown text={notes} />
        </div>
      )}
    </>
  );
}
