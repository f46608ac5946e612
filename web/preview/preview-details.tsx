import type { UseQueryResult } from "@tanstack/react-query";
import { useState } from "react";
import { useSnapshot } from "valtio";
import type { ProjectDetection } from "../../worker/protocol/api/preview.ts";
import { projectsApi } from "../lib/api/projects.ts";
import { formatAge } from "../lib/format.ts";
import { Button } from "../ui/button.tsx";
import { ConfirmDialog } from "../ui/confirm-dialog.tsx";
import type { PreviewStore } from "./preview-store.ts";
import { ProjectInfo } from "./project-info.tsx";
import { ServerLog } from "./server-log.tsx";

const SHOWN_CHANGES = 3;
const HEADING = "mb-2 text-xs font-medium text-muted";

interface PreviewDetailsProps {
  sessionId: string;
  preview: PreviewStore;
  detection: UseQueryResult<ProjectDetection>;
}

export function PreviewDetails({ sessionId, preview, detection }: PreviewDetailsProps) {
  const { server, changes } = useSnapshot(preview.state);

  const [part, setPart] = useState<string>();
  const [isResetting, setIsResetting] = useState(false);
  const [isRewinding, setIsRewinding] = useState(false);
  const resetAt = server?.earlier_data_at;

  return (
    <section
      aria-label="Details"
      className="grid max-h-[45%] shrink-0 gap-5 overflow-y-auto border-t p-4 text-[13px] @2xl:grid-cols-[2fr_3fr]"
    >
      <div className="min-w-0">
        <h3 className={HEADING}>Project</h3>
        <ProjectInfo sessionId={sessionId} detection={detection} />
        <Button size="sm" className="mt-2" onClick={() => setIsResetting(true)}>
          Reset data
        </Button>
        {resetAt && (
          <Button size="sm" className="mt-2 ml-2" onClick={() => setIsRewinding(true)}>
            Bring back earlier data
          </Button>
        )}
        {resetAt && isRewinding && (
          <ConfirmDialog
            title="Bring back the earlier data?"
            description={`The app gets the data that was replaced ${formatAge(resetAt, Date.now())}. Its present data is kept in that one's place.`}
            confirmLabel="Bring it back"
            failure="Failed to bring back the data"
            action={() => projectsApi.changeData(sessionId, "rewind")}
            onClose={() => setIsRewinding(false)}
          />
        )}
        {isResetting && (
          <ConfirmDialog
            title="Reset the app's data?"
            description="The app starts again from the data that it had when a test user was last kept, or else from its own sample data. That goes for teammates and reviewers too, and you can take it back until the next reset, or the next set-up that adds sample data. What the app has stored in your browser is cleared, except cookies. Your changes stay, and no outside database is touched."
            confirmLabel="Reset data"
            failure="Failed to reset the data"
            action={() => {
              // Storage is cleared first, because the page is replaced as soon as the server stops.
              preview.frame.clearStorage();
              return projectsApi.changeData(sessionId, "reset");
            }}
            onClose={() => setIsResetting(false)}
          />
        )}
        <h3 className={`mt-4 ${HEADING}`}>Recent changes</h3>
        {changes.length === 0 && <p className="text-muted">None since you opened this page.</p>}
        <ul className="space-y-1">
          {changes.slice(0, SHOWN_CHANGES).map(({ id, event_type, file_path }) => (
            <li key={id} className="flex items-baseline gap-2">
              <span className="w-16 shrink-0 text-muted capitalize">{event_type}</span>
              <code className="truncate text-xs">{file_path}</code>
            </li>
          ))}
        </ul>
      </div>
      <div className="flex min-w-0 flex-col">
        <h3 className={HEADING}>Server logs</h3>
        <ul aria-label="Parts of the app" className="mb-2 flex flex-wrap gap-1.5 empty:hidden">
          {server?.parts?.map(({ name, status, detail }) => (
            <li key={name}>
              <button
                type="button"
                title={detail}
                aria-pressed={name === part}
                className="rounded-full border px-2.5 py-1 text-xs hover:bg-sunken aria-pressed:border-accent-ink"
                onClick={() => setPart(name === part ? undefined : name)}
              >
                {name}{" "}
                <span className={status === "failed" ? "text-bad" : "text-muted"}>
                  {detail && status === "done" ? "not run" : status}
                </span>
              </button>
            </li>
          ))}
        </ul>
        <ServerLog sessionId={sessionId} status={server?.status} part={part} className="max-h-64 flex-1 rounded-lg" />
      </div>
    </section>
  );
}
