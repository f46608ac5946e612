import { useMutation, useQuery } from "@tanstack/react-query";
import { Check, CircleAlert, CircleCheck } from "lucide-react";
import type { ReactNode } from "react";
import { type Decision, type Decisions, decisionText } from "../../worker/protocol/api/review.ts";
import { errorText } from "../lib/api-error.ts";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { decisionsQuery, refetchComments, sharingApi } from "./review-api.ts";
import { Signature } from "./signature.tsx";

export function DecisionList({ decisions, version_id }: Decisions) {
  if (decisions.length === 0) return null;
  return (
    <ul aria-label="Decisions" className="space-y-1.5 border-b p-4 text-[13px]/5">
      {decisions.map((decision) => {
        const [Icon, colour] =
          decision.outcome === "approved" ? [CircleCheck, "text-good"] : [CircleAlert, "text-warn"];
        return (
          <li key={decision.created_at + decision.name} className="flex gap-2">
            <Icon className={`mt-0.5 ${decision.version_id === version_id ? colour : "text-muted"}`} />
            <span className="min-w-0 wrap-anywhere">
              <Signature of={decision} /> {decisionText(decision, version_id)}.
            </span>
          </li>
        );
      })}
    </ul>
  );
}

interface DecideProps {
  versionId: number;
  decide(decision: Pick<Decision, "outcome" | "version_id">): Promise<unknown>;
  nameField?: ReactNode;
}

export function DecideButtons({ versionId, decide, nameField }: DecideProps) {
  const send = useMutation({
    mutationFn: (outcome: Decision["outcome"]) => decide({ outcome, version_id: versionId }),
  });
  return (
    <div className="flex flex-col gap-2.5">
      {send.error && <Notice>{errorText(send.error)}</Notice>}
      {nameField}
      <div className="flex flex-wrap gap-2 *:flex-1 *:whitespace-nowrap">
        <Button size="sm" disabled={send.isPending} onClick={() => send.mutate("changes_requested")}>
          Ask for changes
        </Button>
        <Button size="sm" variant="primary" disabled={send.isPending} onClick={() => send.mutate("approved")}>
          <Check />
          Approve version {versionId}
        </Button>
      </div>
    </div>
  );
}

export function MemberDecision({ sessionId, versionId }: { sessionId: string; versionId: number | undefined }) {
  const { data } = useQuery(decisionsQuery(sessionId, versionId));
  if (!data?.version_id) return null;
  return (
    <DecideButtons
      versionId={data.version_id}
      decide={(decision) => sharingApi.decide(sessionId, decision).then(() => refetchComments(sessionId))}
    />
  );
}
