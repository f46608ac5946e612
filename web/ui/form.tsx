import type { ReactNode } from "react";
import { Notice } from "./notice.tsx";

/** In a long form the button that was pressed may be a screen below the error. */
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

export const FormActions = ({ children }: { children: ReactNode }) => (
  <div className="mt-1 flex flex-wrap justify-end gap-2">{children}</div>
);
