import clsx from "clsx";
import { X } from "lucide-react";
import { Dialog as Primitive } from "radix-ui";
import { type ReactNode, useState } from "react";
import { IconButton } from "./button.tsx";
import { Notice } from "./notice.tsx";

const TEXT_FIELDS = "textarea, input:not([type=checkbox], [type=radio], [type=file])";

interface DialogProps {
  title: string;
  description: string;
  /** A large dialog is for a long form: it stays put as it grows, and a stray click or Escape discards nothing. */
  large?: boolean;
  /** A roomy dialog is as wide as a large one, and is for fields that save by themselves. */
  roomy?: boolean;
  /** A wide dialog is for pictures. */
  wide?: boolean;
  onClose(): void;
  children: ReactNode;
}

/** The dialog is open for as long as it is rendered, so closing it also clears its fields. */
export function Dialog({ title, description, large, roomy, wide, onClose, children }: DialogProps) {
  // Radix returns focus only to a trigger of its own, and these dialogs have none.
  const [opener] = useState(document.activeElement);
  const [typing, setTyping] = useState<"none" | "unsaved" | "kept">("none");

  function onEscape(event: KeyboardEvent) {
    if (!large || typing === "none") return;
    event.preventDefault();
    setTyping("kept");
  }

  return (
    <Primitive.Root open onOpenChange={onClose}>
      <Primitive.Portal>
        <Primitive.Overlay className="fixed inset-0 z-40 grid scroll-pb-24 place-items-center overflow-y-auto bg-black/45 p-4 backdrop-blur-xs">
          <Primitive.Content
            className={clsx(
              "relative w-full min-w-0 rounded-2xl border bg-surface shadow-2xl outline-none motion-safe:animate-rise",
              large
                ? "max-w-xl self-start p-5 sm:p-6 sm:tall:mt-[6vh]"
                : [wide ? "max-w-5xl" : roomy ? "max-w-xl" : "max-w-md", "p-6"],
            )}
            onInteractOutside={(event) => large && event.preventDefault()}
            onEscapeKeyDown={onEscape}
            onInput={({ target }) => target instanceof Element && target.matches(TEXT_FIELDS) && setTyping("unsaved")}
            onSubmit={() => setTyping("none")}
            onCloseAutoFocus={() => opener instanceof HTMLElement && opener.focus()}
          >
            <Primitive.Title className="pr-8 text-lg font-semibold tracking-tight">{title}</Primitive.Title>
            <Primitive.Description className="mt-1 mb-5 wrap-anywhere text-muted">{description}</Primitive.Description>
            {typing === "kept" && (
              <Notice tone="warn" className="sticky top-0 z-10 mb-4">
                What you typed is not saved yet. To throw it away, use the Close button.
              </Notice>
            )}
            {children}
            <IconButton icon={X} label="Close" className="absolute top-4 right-4" onClick={onClose} />
          </Primitive.Content>
        </Primitive.Overlay>
      </Primitive.Portal>
    </Primitive.Root>
  );
}
