import { ShieldCheck, ShieldEllipsis, ShieldX } from "lucide-react";
import type { Snapshot } from "valtio";
import type { Verdict } from "../../worker/protocol/messages.ts";
import { verdictText } from "./verdict-text.ts";

const ICONS = {
  passed: <ShieldCheck className="text-good" />,
  partial: <ShieldEllipsis />,
  not_checked: <ShieldEllipsis />,
  broken: <ShieldX className="text-bad" />,
};

export function VerdictLine({ verdict, reply }: { verdict: Snapshot<Verdict>; reply: string }) {
  const { headline, detail } = verdictText(verdict, reply);
  return (
    <p className="flex gap-1.5 text-xs/4.5 text-muted *:[svg]:mt-0.5 *:[svg]:size-3.5">
      {ICONS[verdict.status]}
      <span className="min-w-0 wrap-anywhere">
        <strong className="font-medium text-ink">{headline}</strong>
        {detail && ` · ${detail}`}
      </span>
    </p>
  );
}
