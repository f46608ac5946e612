import { ShieldAlert, ShieldCheck, ShieldEllipsis, ShieldX } from "lucide-react";
import { displayStatus, type ShownVerdict, verdictText } from "../../worker/protocol/common/verdict-text.ts";

const ICONS = {
  passed: <ShieldCheck className="text-good" />,
  partial: <ShieldAlert className="text-warn" />,
  not_checked: <ShieldEllipsis />,
  broken: <ShieldX className="text-bad" />,
};

interface VerdictLineProps {
  verdict: ShownVerdict;
  /** This is the reply that is shown beside the verdict, whose text is not repeated. */
  reply?: string;
  /** The remedy is shown only beside the "Check again" button that it names. */
  canCheckAgain?: boolean;
}

export function VerdictLine({ verdict, reply, canCheckAgain }: VerdictLineProps) {
  const { headline, detail } = verdictText(verdict, reply);
  const standing = displayStatus(verdict);
  // The remedy was worded before the preview reported its error.
  const remedy = verdict.later_error === undefined && verdict.remedy;
  return (
    <p data-verdict={standing} className="flex gap-1.5 text-xs/4.5 text-muted *:[svg]:mt-0.5 *:[svg]:size-3.5">
      {ICONS[standing]}
      <span className="min-w-0 wrap-anywhere">
        <strong className="font-medium text-ink">{headline}</strong>
        {detail && ` · ${detail}`}
        {canCheckAgain && remedy && <span className="text-ink"> {remedy}</span>}
      </span>
    </p>
  );
}
