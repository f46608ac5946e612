import { SquareDashedMousePointer } from "lucide-react";
import { useEffect } from "react";
import { useSnapshot } from "valtio";
import { Button } from "../ui/button.tsx";
import type { PickerStore } from "./picker-store.ts";

export function PickerButton({ picker, disabled }: { picker: PickerStore; disabled: boolean }) {
  const { picking } = useSnapshot(picker.state);

  useEffect(() => {
    if (!picking) return;
    // A dialog or the text editor may have used the key already.
    const onKey = (event: KeyboardEvent) => event.key === "Escape" && !event.defaultPrevented && picker.stop();
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, [picker, picking]);

  return (
    <Button
      size="sm"
      aria-label="Select an element"
      title="Point at something, to ask about it or to edit it"
      aria-pressed={picking}
      disabled={disabled && !picking}
      className="border-accent-ink/30 bg-accent-soft! text-accent-ink! aria-pressed:bg-accent! aria-pressed:text-white!"
      // This keeps the focus in the app, where an open menu would close on losing it.
      onMouseDown={(event) => event.preventDefault()}
      onClick={() => (picking ? picker.stop() : picker.start())}
    >
      <SquareDashedMousePointer />
      Select
    </Button>
  );
}
