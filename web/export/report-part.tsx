import { ListChecks } from "lucide-react";
import type { ExportStatus } from "../../worker/protocol/api/export.ts";
import { checksFixRequest, newFailures } from "../../worker/protocol/api/project-checks.ts";
import type { FixRequest } from "../../worker/protocol/common/fix-request.ts";
import { Button } from "../ui/button.tsx";
import { Part } from "./part.tsx";

export function ReportPart({ status, onFix }: { status: ExportStatus; onFix(request: FixRequest): void }) {
  const failures = newFailures(status.project_checks);
  const fix = failures.length > 0 && (
    <Button size="sm" variant="primary" onClick={() => onFix(checksFixRequest(failures))}>
      Have Codex fix it
    </Button>
  );
  const title = failures.length > 0 ? "The project's own checks fail" : "The project's own checks";
  return <Part icon={ListChecks} title={title} text={status.report.join(" ")} action={fix} />;
}
