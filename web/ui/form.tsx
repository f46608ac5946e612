import type { ReactNode } from "react";
import { Notice } from "./notice.tsx";

export function Form({ error, onSubmit, children }: { error?: string | null; onSubmit(): void; children: ReactNode }) {
  return (
    <form
      className="flex flex-col gap-4"
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
    >
      {error && <Notice>{error}</Notice>}
      {children}
    </form>
  );
}

export const FormActions = ({ children }: { children: ReactNode }) => (
  <div className="mt-1 flex flex-wrap justify-end gap-2">{children}</div>
);
