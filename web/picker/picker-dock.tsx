import clsx from "clsx";
import { useLayoutEffect, useRef, useState } from "react";
import { useSnapshot } from "valtio";
import { MAX_ELEMENTS } from "../../worker/protocol/api/elements.ts";
import { pageSize, type ScreenStore } from "../lib/screen-store.ts";
import type { EditorStore } from "./editor-store.ts";
import type { PickerStore } from "./picker-store.ts";
import { StylePanel } from "./style-panel.tsx";

function hint(count: number, isFull: boolean, guided: boolean): string {
  if (isFull) return `You can select up to ${MAX_ELEMENTS} elements. Click one again to let it go.`;
  if (count > 0) return `${count} selected. Say in the chat what should change.`;
  if (guided) return "Click what you want to change, then choose its colour, size or text.";
  return "Click to select. Double-click a text to edit it.";
}

interface PickerDockProps {
  picker: PickerStore;
  editor: EditorStore;
  screen: ScreenStore;
}

/** Floats over the app while the picker is on, and shows the tools for one selected element or else a hint. */
export function PickerDock({ picker, editor, screen }: PickerDockProps) {
  const { picking, guided, selected, isFull } = useSnapshot(picker.state);
  const { subject, typing } = useSnapshot(editor.state);
  const { scale } = pageSize(useSnapshot(screen.state));
  const dock = useRef<HTMLDivElement>(null);
  const [isAbove, setIsAbove] = useState(false);

  // The dock stays clear of the element, so that it neither hides it nor catches a double-click's second click.
  useLayoutEffect(() => {
    const [room, page] = [dock.current, dock.current?.parentElement].map((each) => each?.getBoundingClientRect());
    if (!subject || !room || !page) return setIsAbove(false);
    setIsAbove(page.top + (subject.box.top + subject.box.height / 2) * scale > room.top + room.height / 2);
  });
  if (!picking || typing) return null;

  return (
    <div
      ref={dock}
      className={clsx(
        "pointer-events-none absolute inset-2 z-10 flex justify-center",
        isAbove ? "items-start" : "items-end",
        // A phone's preview is barely taller than the panel, so there it also lies over our own bars.
        subject && "max-md:fixed max-md:z-20 max-md:[@media(height>=40rem)]:top-26",
      )}
    >
      {subject ? (
        <StylePanel
          key={subject.element.selector}
          editor={editor}
          onClose={() => picker.unselect(subject.element.selector)}
        />
      ) : (
        <p
          role="status"
          className="mb-2 rounded-2xl bg-ink px-3.5 py-1.5 text-center text-[13px] text-surface shadow-lg"
        >
          {hint(selected.length, isFull, guided)}
        </p>
      )}
    </div>
  );
}
