import { ListChecks, ListX, Sparkles } from "lucide-react";
import { checksFixRequest, checksText, newFailures, type ShownRuns } from "../../worker/protocol/api/project-checks.ts";
import type { FixRequest } from "../../worker/protocol/common/fix-request.ts";
import { Button } from "./button.tsx";
import { useMay } from "./role.tsx";
import { Spinner } from "./spinner.tsx";

interface ProjectChecksProps {
  runs: ShownRuns | undefined;
  /** This is given only for the current version. */
  onFix?: ((request: FixRequest) => void) | undefined;
  disabled?: boolean;
}

/** Shows the results of the project's own type check, lint, tests and build on a version. */
export function ProjectChecks({ runs = [], onFix, disabled }: ProjectChecksProps) {
  const mayEdit = useMay("editor");
  if (runs.length === 0) return null;
  const hasFailed = newFailures(runs).length > 0;
  const isRunning = runs.some(({ status }) => status === "running");
  const allPassed = runs.every(({ status }) => status === "passed");
  return (
    <>
      <p className="flex gap-1.5 text-xs/4.5 text-muted *:[svg]:mt-0.5 *:[svg]:size-3.5">
        {hasFailed ? (
          <ListX className="text-bad" />
        ) : isRunning ? (
          <Spinner />
        ) : (
          <ListChecks className={allPassed ? "text-good" : ""} />
        )}
        <span className="min-w-0 wrap-anywhere">
          <strong className="font-medium text-ink">Project checks</strong> · {checksText(runs).join(" ")}
        </span>
      </p>
      {hasFailed && onFix && mayEdit && (
        <Button
          size="sm"
          className="my-0.5 self-start"
          disabled={disabled}
          onClick={() => onFix(checksFixRequest(runs))}
        >
          <Sparkles className="size-3.5" />
          Have Codex fix it
        </Button>
      )}
    </>
  );
}
