import type { UseQueryResult } from "@tanstack/react-query";
import { useSnapshot } from "valtio";
import type { ProjectDetection } from "../../worker/protocol/preview.ts";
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

  return (
    <section
      aria-label="Details"
      className="grid max-h-[45%] shrink-0 gap-5 overflow-y-auto border-t p-4 text-[13px] @2xl:grid-cols-[2fr_3fr]"
    >
      <div className="min-w-0">
        <h3 className={HEADING}>Project</h3>
        <ProjectInfo sessionId={sessionId} detection={detection} />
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
        <ServerLog sessionId={sessionId} status={server?.status} className="max-h-64 flex-1 rounded-lg" />
      </div>
    </section>
  );
}
