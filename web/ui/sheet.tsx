import { X } from "lucide-react";
import { Dialog as Primitive } from "radix-ui";
import { type ReactNode, useState } from "react";
import { IconButton } from "./button.tsx";

interface SheetProps {
  title: string;
  description: string;
  onClose(): void;
  children: ReactNode;
}

/** A sheet is a dialog at the screen's edge, which leaves its subject in view. */
export function Sheet({ title, description, onClose, children }: SheetProps) {
  const [opener] = useState(document.activeElement);
  return (
    <Primitive.Root open onOpenChange={onClose}>
      <Primitive.Portal>
        <Primitive.Overlay className="fixed inset-0 z-40 flex justify-end bg-black/25 sm:p-3">
          <Primitive.Content
            className="flex w-full min-w-0 flex-col overflow-hidden bg-surface shadow-2xl outline-none motion-safe:animate-rise sm:max-w-md sm:rounded-2xl sm:border"
            onCloseAutoFocus={() => opener instanceof HTMLElement && opener.focus()}
          >
            <div className="relative border-b p-4 sm:px-5">
              <Primitive.Title className="text-lg font-semibold tracking-tight">{title}</Primitive.Title>
              <Primitive.Description className="mt-1 text-[13px]/5 text-muted">{description}</Primitive.Description>
              <IconButton icon={X} label="Close" className="absolute top-3 right-3" onClick={onClose} />
            </div>
            <div className="flex min-h-0 flex-1 flex-col overflow-y-auto">{children}</div>
          </Primitive.Content>
        </Primitive.Overlay>
      </Primitive.Portal>
    </Primitive.Root>
  );
}
