import clsx from "clsx";
import { Check, X } from "lucide-react";
import type { KeyboardEvent } from "react";
import { useSnapshot } from "valtio";
import { EditText } from "../../worker/protocol/api/elements.ts";
import { pageSize, type ScreenStore } from "../lib/screen-store.ts";
import { Button } from "../ui/button.tsx";
import type { EditorStore } from "./editor-store.ts";

const INSET = 4;
const BUTTONS = { width: 176, height: 52 };

const clamp = (value: number, least: number, most: number) => Math.max(least, Math.min(value, most));

function brightness(colour: string) {
  const part = (at: number) => Number.parseInt(colour.slice(at, at + 2), 16);
  return 0.3 * part(1) + 0.59 * part(3) + 0.11 * part(5);
}

/** Text over a picture may have no readable backdrop, so a contrasting colour is used instead. */
function readableBackdrop(color: string, backdrop: string) {
  if (Math.abs(brightness(color) - brightness(backdrop)) > 70) return backdrop;
  return brightness(color) > 128 ? "#17171f" : "#ffffff";
}

function focusAll(field: HTMLTextAreaElement | null) {
  field?.focus({ preventScroll: true });
  field?.select();
}

/** Lays a field of our own page over the app's text, in its font. The app can neither see nor fake a key press. */
export function TextEditor({ editor, screen }: { editor: EditorStore; screen: ScreenStore }) {
  const { typing } = useSnapshot(editor.state, { sync: true });
  const page = pageSize(useSnapshot(screen.state));
  if (!typing) return null;

  const { box, font, value } = typing.run;
  const lineHeight = Math.max(font.lineHeight, font.size, 14);
  const isOneLine = box.height < lineHeight * 1.6;
  const left = clamp(box.left - INSET, INSET, page.width - 80);
  const top = clamp(
    box.top - (isOneLine ? (lineHeight - box.height) / 2 : 0) - INSET,
    2,
    page.height - lineHeight - 12,
  );
  const widest = page.width - left - INSET;
  const width = Math.min(box.width + 3 * INSET, widest);
  const hasRoomBelow = top + box.height + BUTTONS.height + 2 * INSET < page.height || top < BUTTONS.height;

  function onKeyDown(event: KeyboardEvent) {
    if (event.nativeEvent.isComposing || !["Enter", "Escape"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "Enter") editor.saveText();
    else editor.cancelText();
  }

  return (
    <>
      {/* A click beside the field keeps what was typed, and reaches no link in the app. */}
      <div className="absolute inset-0" onPointerDown={() => typing.draft === value && editor.cancelText()} />
      <div className="absolute" style={{ left, top, width: "max-content" }}>
        <textarea
          ref={focusAll}
          aria-label="New text"
          rows={1}
          enterKeyHint="done"
          maxLength={EditText.shape.to.maxLength ?? undefined}
          value={typing.draft}
          className="block resize-none rounded-md shadow-lg outline-2 outline-offset-0! outline-accent! field-sizing-content"
          style={{
            padding: INSET,
            minWidth: width,
            maxWidth: isOneLine ? widest : width,
            maxHeight: page.height - top - INSET,
            fontFamily: font.family,
            fontSize: Math.max(font.size, 10),
            fontWeight: font.weight,
            fontStyle: font.italic ? "italic" : "normal",
            lineHeight: `${lineHeight}px`,
            color: font.color,
            backgroundColor: readableBackdrop(font.color, font.backdrop),
          }}
          onChange={(event) => editor.setDraft(event.target.value)}
          onKeyDown={onKeyDown}
        />
        <div
          className={clsx(
            "card absolute flex w-max gap-1 p-1 shadow-lg",
            hasRoomBelow ? "top-full mt-2 origin-top-left" : "bottom-full mb-2 origin-bottom-left",
          )}
          style={{ left: Math.min(0, widest - BUTTONS.width / page.scale), scale: 1 / page.scale }}
        >
          <Button variant="primary" size="sm" title="Enter" onClick={() => editor.saveText()}>
            <Check className="size-3.5!" />
            Save
          </Button>
          <Button variant="ghost" size="sm" title="Escape" onClick={() => editor.cancelText()}>
            <X className="size-3.5!" />
            Cancel
          </Button>
        </div>
      </div>
    </>
  );
}
