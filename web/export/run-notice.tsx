import type { ExportRun, ExportStatus } from "../../worker/protocol/api/export.ts";
import type { FixRequest } from "../../worker/protocol/common/fix-request.ts";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { SsoText } from "../ui/sso-text.tsx";
import { BringInButton } from "./bring-in-button.tsx";

interface RunNoticeProps {
  sessionId: string;
  run: ExportRun;
  status: Pick<ExportStatus, "check_command">;
  onFix(request: FixRequest): void;
  /** A turn has started, and the chat will have its result. */
  onStarted(): void;
}

/** Shows how the export is going, or how the last one went. */
export function RunNotice({ sessionId, run, status, onFix, onStarted }: RunNoticeProps) {
  if (run.status === "running") {
    const steps = {
      preparing: "Getting ready",
      trying: "Trying the chosen changes without the others",
      checking: `Running ${status.check_command}`,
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
    <Notice actions={run.needs_update ? <BringInButton sessionId={sessionId} onStarted={onStarted} /> : fix}>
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
