import { Eye, Sparkles } from "lucide-react";
import { showsChange } from "../../worker/protocol/api/pictures.ts";
import { type ReviewedChange, versionsLabel } from "../../worker/protocol/api/review.ts";
import type { Verdict } from "../../worker/protocol/api/verdicts.ts";
import type { ChangeView } from "../../worker/protocol/page/views.ts";
import { formatAge } from "../lib/format.ts";
import { Button } from "../ui/button.tsx";
import { ChangePictures } from "../ui/change-pictures.tsx";
import { EmptyState } from "../ui/empty-state.tsx";
import { MessageText } from "../ui/message-text.tsx";
import { useNow } from "../ui/use-now.ts";
import { VerdictLine } from "../ui/verdict-line.tsx";

const NO_CHECK: Verdict = { status: "not_checked", pages: [], repairs: 0 };
const HOME: ChangeView = { path: "/", steps: [], words: [] };

interface ChangeListProps {
  onShow(view: ChangeView): void;
  changes: ReviewedChange[];
  pictureUrl(versionId: number, pictureId: string): string;
}

export function ChangeList({ changes, pictureUrl, onShow }: ChangeListProps) {
  const now = useNow(60_000);
  if (changes.length === 0) {
    return (
      <EmptyState icon={<Sparkles />} title="No changes yet">
        They appear here as they are made.
      </EmptyState>
    );
  }
  return (
    <ol aria-label="Changes" className="divide-y">
      {changes
        .toReversed()
        .map(({ version_id, title, summary, made_by, verdict, pictures, view = HOME, ...change }) => (
          <li key={version_id} className="space-y-2 p-4">
            {title && title !== summary.replace(/\.$/, "") && made_by === "codex" && (
              <h3 className="font-semibold wrap-anywhere">{title}</h3>
            )}
            <div className="flex items-center justify-between gap-2">
              <p className="text-xs text-muted">
                <span className="font-semibold text-ink">
                  {versionsLabel([...(change.earlier_version_ids ?? []), version_id])}
                </span>{" "}
                · {formatAge(change.created_at, now)}
              </p>
              <Button size="sm" aria-label={`Show me version ${version_id}`} onClick={() => onShow(view)}>
                <Eye />
                Show me
              </Button>
            </div>
            {!summary && <p className="text-muted">The team has not described this change here.</p>}
            {summary && <MessageText message={{ content: summary, result: { kind: "changed", made_by } }} />}
            <ChangePictures pages={pictures} urlOf={(id) => pictureUrl(version_id, id)} />
            {pictures.some(showsChange) && (
              <p className="text-xs text-muted">Pictured as its author saw it. Your view may differ.</p>
            )}
            <VerdictLine
              verdict={verdict ?? NO_CHECK}
              reply={summary}
              pictureUrl={(id) => pictureUrl(version_id, id)}
            />
          </li>
        ))}
    </ol>
  );
}
