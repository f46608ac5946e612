import { useMutation } from "@tanstack/react-query";
import { ScanSearch } from "lucide-react";
import type { CodeReview, Finding } from "../../worker/protocol/api/pull-request.ts";
import type { FixRequest } from "../../worker/protocol/common/fix-request.ts";
import { errorText } from "../lib/api-error.ts";
import { queryClient } from "../lib/query-client.ts";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { exportApi, exportStatusQuery } from "./api.ts";
import { Part } from "./part.tsx";

interface ReviewPartProps {
  sessionId: string;
  review: CodeReview | undefined;
  disabled?: boolean;
  onFix(request: FixRequest): void;
}

const fixRequestFor = ({ title, detail, path }: Finding): FixRequest => ({
  content: "Fix what the review found.",
  evidence: [title, path, detail].filter(Boolean).join("\n"),
});

function statusText(review: CodeReview | undefined) {
  if (!review) return "Codex reads the whole diff afresh, as your team's engineer would.";
  if (review.status === "running") return "Codex is reading the diff…";
  if (review.is_outdated) return "The changes are no longer those that Codex read.";
  return review.findings.length > 0 ? "This is advice. You can export without it." : "Codex found nothing to mend.";
}

export function ReviewPart({ sessionId, review, disabled, onFix }: ReviewPartProps) {
  const start = useMutation({
    mutationFn: () => exportApi.review(sessionId),
    onSuccess: (status) => queryClient.setQueryData(exportStatusQuery(sessionId).queryKey, status),
  });
  const busy = start.isPending || review?.status === "running";
  const action = (
    <Button size="sm" busy={busy} disabled={disabled} onClick={() => start.mutate()}>
      {review?.status === "done" ? "Review again" : "Have Codex review it"}
    </Button>
  );
  return (
    <Part icon={ScanSearch} title="A second look" text={statusText(review)} action={action}>
      {start.isError && <Notice>{errorText(start.error, "The review could not start.")}</Notice>}
      <ul aria-label="Findings" className="space-y-2 empty:hidden sm:ml-12">
        {review?.findings.map((finding) => (
          <li key={finding.title + finding.detail} className="flex items-start gap-3 rounded-lg bg-sunken p-3">
            <div className="min-w-0 flex-1 text-[13px]/5 wrap-anywhere">
              <p className="font-medium">{finding.title}</p>
              <p>{finding.detail}</p>
              {finding.path && <p className="font-mono text-xs/5 text-muted">{finding.path}</p>}
            </div>
            <Button size="sm" disabled={disabled} onClick={() => onFix(fixRequestFor(finding))}>
              Fix it
            </Button>
          </li>
        ))}
      </ul>
    </Part>
  );
}
