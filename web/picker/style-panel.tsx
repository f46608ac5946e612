import { Expand, EyeOff, Pencil, X } from "lucide-react";
import { useState } from "react";
import { useSnapshot } from "valtio";
import { nameElement, StyleChange } from "../../worker/protocol/api/elements.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { ColourButton, Swatches } from "./colour-fields.tsx";
import { type EditorStore, startingStyle } from "./editor-store.ts";
import { PixelField } from "./pixel-field.tsx";

const COLOURS = { color: "Text colour", background: "Background" };
const SIZES = { font_size: "Font size", padding: "Padding", margin: "Margin" };

export function StylePanel({ editor, onClose }: { editor: EditorStore; onClose(): void }) {
  const { subject, style } = useSnapshot(editor.state);
  const [palette, setPalette] = useState<keyof typeof COLOURS | null>(null);
  if (!subject) return null;
  const shown = { ...startingStyle(subject.computed), ...style };
  const copies = subject.element.copies ?? 1;

  return (
    <form
      aria-label="Edit the selected element"
      className="card pointer-events-auto max-h-full w-lg max-w-full space-y-2 overflow-y-auto p-2.5 shadow-xl motion-safe:animate-rise"
      onSubmit={(event) => {
        event.preventDefault();
        editor.applyStyle();
      }}
    >
      <div className="flex items-center gap-1">
        <p className="mr-auto flex min-w-0 items-baseline gap-2 pl-0.5">
          <span className="truncate font-semibold first-letter:uppercase">{nameElement(subject.element)}</span>
          {copies > 1 && <span className="shrink-0 text-xs text-muted @max-lg:hidden">1 of {copies} alike</span>}
        </p>
        {subject.text && (
          <Button variant="ghost" size="sm" onClick={() => editor.editText()}>
            <Pencil className="size-3.5!" />
            Edit text
          </Button>
        )}
        <IconButton
          icon={Expand}
          label="Select the area around it"
          disabled={!subject.parent}
          onClick={() => editor.selectParent()}
        />
        <IconButton icon={X} label="Unselect" onClick={onClose} />
      </div>

      <fieldset
        disabled={style.hidden}
        className="grid grid-cols-6 gap-2 disabled:opacity-50 @lg:grid-cols-[6fr_6fr_5fr_5fr_5fr]"
      >
        {(["color", "background"] as const).map((key) => (
          <ColourButton
            key={key}
            label={COLOURS[key]}
            value={shown[key]}
            isOpen={palette === key}
            onClick={() => setPalette(palette === key ? null : key)}
          />
        ))}
        {(["font_size", "padding", "margin"] as const).map((key) => (
          <PixelField
            key={key}
            label={SIZES[key]}
            range={StyleChange.shape[key].unwrap()}
            initial={shown[key]}
            isChanged={key in style}
            onValue={(value) => editor.setStyle(key, value)}
          />
        ))}
      </fieldset>
      {palette && !style.hidden && (
        <Swatches
          label={COLOURS[palette]}
          value={shown[palette]}
          appColours={subject.palette}
          onValue={(value) => editor.setStyle(palette, value)}
        />
      )}

      <div className="flex items-center gap-2">
        <Button
          size="sm"
          aria-pressed={style.hidden === true}
          className="aria-pressed:bg-accent-soft! aria-pressed:text-accent-ink"
          onClick={() => editor.setStyle("hidden", style.hidden ? undefined : true)}
        >
          <EyeOff className="size-3.5!" />
          Hide it
        </Button>
        <p className="flex-1 text-xs text-muted @max-sm:invisible @max-sm:truncate">
          Or describe a change in the chat.
        </p>
        <Button type="submit" variant="primary" size="sm" disabled={Object.keys(style).length === 0}>
          Apply
        </Button>
      </div>
    </form>
  );
}
