import clsx from "clsx";
import type { ReactNode } from "react";
import { Notice } from "./notice.tsx";

/** Scrolls an error into view, since in a long form the pressed button may be a screen below it. */
function reveal(element: HTMLElement | null) {
  element?.scrollIntoView({ block: "nearest" });
}

export function Form({ error, onSubmit, children }: { error?: string | null; onSubmit(): void; children: ReactNode }) {
  return (
    <form
      className="flex flex-col gap-4"
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
    >
      {error && (
        <div key={error} ref={reveal} className="scroll-m-6">
          <Notice>{error}</Notice>
        </div>
      )}
      {children}
    </form>
  );
}

/** `pinned` keeps the buttons in view while a long dialog scrolls. */
export const FormActions = ({ pinned, children }: { pinned?: boolean; children: ReactNode }) => (
  <div
    className={clsx(
      "flex flex-wrap justify-end gap-2",
      pinned ? "sticky -bottom-4 -mx-1 -my-4 border-t bg-surface px-1 py-4" : "mt-1",
    )}
  >
    {children}
  </div>
);
