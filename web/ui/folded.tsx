import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";

export function Folded({ title, children }: { title: string; children: ReactNode }) {
  return (
    <details className="group max-w-full text-[11px]/5 text-muted open:basis-full">
      <summary className="flex min-h-6 w-fit list-none items-center gap-1 rounded">
        <ChevronRight className="size-3.5 group-open:rotate-90" />
        {title}
      </summary>
      <div className="flex flex-col gap-1 pl-4.5">{children}</div>
    </details>
  );
}
