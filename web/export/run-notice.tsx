import type { ExportRun } from "../../worker/protocol/api/export.ts";
import type { FixRequest } from "../../worker/protocol/common/fix-request.ts";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { SsoText } from "../ui/sso-text.tsx";

interface RunNoticeProps {
  run: ExportRun;
  checkCommand: string | null;
  onFix(request: FixRequest): void;
}

/** Shows how the export is going, or how the last one went. */
export function RunNotice({ run, checkCommand, onFix }: RunNoticeProps) {
  if (run.status === "running") {
    const steps = {
      preparing: "Getting ready",
      checking: `Running ${checkCommand}`,
      pushing: "Sending your changes to GitHub",
      describing: "Writing the pull request",
    };
    return <Notice tone="neutral">{steps[run.step]}…</Notice>;
  }
  if (run.status === "done") {
    return (
      <Notice tone={run.is_outdated ? "accent" : "good"} title={run.is_outdated ? undefined : "Last export"}>
        {[run.detail, ...run.notes, ...(run.report ?? [])].join(" ")}
      </Notice>
    );
  }
  const { detail, output, fix_request } = run;
  const fix = fix_request && (
    <Button
      size="sm"
      onClick={() =>
        onFix({ content: "Fix what makes the check command fail. Do not weaken it.", evidence: fix_request })
      }
    >
      Have Codex fix it
    </Button>
  );
  return (
    <Notice actions={fix}>
      <SsoText text={detail} />
      {output && (
        <textarea
          readOnly
          aria-label="Output of the check"
          rows={Math.min(8, output.split("\n").length + 1)}
          value={output}
          className="mt-2 block w-full resize-none rounded-md bg-surface p-2 font-mono text-xs text-ink"
        />
      )}
    </Notice>
  );
}
