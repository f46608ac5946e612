import { History, Sparkles } from "lucide-react";
import type { ReactNode } from "react";
import { useSnapshot } from "valtio";
import { Button } from "../ui/button.tsx";
import { MessageText } from "../ui/message-text.tsx";
import type { ChatStore } from "./chat-store.ts";
import { latestChange } from "./timeline.ts";

interface SummaryStripProps {
  chat: ChatStore;
  onHistory(): void;
  /** These further buttons go after History. */
  children: ReactNode;
}

export function SummaryStrip({ chat, onHistory, children }: SummaryStripProps) {
  const change = latestChange(useSnapshot(chat.state).stored);
  return (
    <div className="card flex min-h-12 shrink-0 flex-wrap items-center justify-end gap-x-2 gap-y-1.5 py-1.5 pr-2 pl-3.5">
      <Sparkles className={change ? "text-accent-ink" : "text-muted"} />
      <section
        aria-label="Summary of changes"
        className="line-clamp-2 min-w-0 flex-1 px-1 text-[13px]/4.5 max-lg:basis-11/12 max-sm:basis-5/6"
      >
        {change ? (
          <MessageText message={change} inline />
        ) : (
          <p className="text-muted">A very short summary of changes done will appear here.</p>
        )}
      </section>
      <Button size="sm" variant="ghost" className="max-md:hidden" onClick={onHistory}>
        <History />
        History
      </Button>
      {children}
    </div>
  );
}
