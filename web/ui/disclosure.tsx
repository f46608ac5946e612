import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";

interface DisclosureProps {
  title: string;
  /** The summary says what is inside, in a few words. */
  summary?: string;
  /** The section opens each time that this turns true. Only the user closes it. */
  reveal?: boolean;
  children: ReactNode;
}

export function Disclosure({ title, summary, reveal = false, children }: DisclosureProps) {
  const [open, setOpen] = useState(reveal);
  const [revealed, setRevealed] = useState(reveal);
  if (reveal !== revealed) {
    setRevealed(reveal);
    if (reveal) setOpen(true);
  }

  return (
    <details open={open} className="group" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary className="flex min-h-11 list-none items-center gap-2 rounded-lg -outline-offset-2">
        <ChevronRight className="text-muted group-open:rotate-90" />
        <span className="shrink-0 font-medium">{title}</span>
        <span className="ml-auto truncate pl-2 text-[13px] text-muted">{summary}</span>
      </summary>
      <div className="flex flex-col gap-3.5 pb-4 sm:pl-6">{children}</div>
    </details>
  );
}
