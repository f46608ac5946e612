import { ArrowRight, ShieldAlert, ShieldCheck, ShieldEllipsis, ShieldX } from "lucide-react";
import { displayStatus, type ShownVerdict, verdictText } from "../../worker/protocol/common/verdict-text.ts";
import { Folded } from "./folded.tsx";
import { TestChecklist } from "./test-checklist.tsx";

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
  /** Without this, no test can be watched. */
  pictureUrl?(pictureId: string): string;
  /** Takes the preview to the page that the remedy is about. */
  onTry?(path: string): void;
}

export function VerdictLine({ verdict, reply, canCheckAgain, pictureUrl, onTry }: VerdictLineProps) {
  const { headline, summary, detail } = verdictText(verdict, reply);
  const standing = displayStatus(verdict);
  // The remedy was worded before the preview reported its error.
  const remedy = canCheckAgain && verdict.later_error === undefined && verdict.remedy;
  const { try_at: path } = verdict;
  return (
    <div data-verdict={standing} className="flex gap-1.5 text-xs/4.5 text-muted *:[svg]:mt-0.5 *:[svg]:size-3.5">
      {ICONS[standing]}
      <div className="min-w-0 flex-1 space-y-1 wrap-anywhere">
        <p>
          <strong className="font-medium text-ink">{headline}</strong>
          {summary && ` · ${summary}`}
        </p>
        {remedy && (
          <p className="text-ink">
            {remedy}{" "}
            {path && onTry && (
              <button type="button" className="link inline-flex items-center gap-0.5 py-1" onClick={() => onTry(path)}>
                Take me there
                <ArrowRight className="size-3" />
              </button>
            )}
          </p>
        )}
        <TestChecklist verdict={verdict} pictureUrl={pictureUrl} />
        {detail && <Folded title="What was checked">{detail}</Folded>}
      </div>
    </div>
  );
}
