import { Circle, CircleCheck } from "lucide-react";
import { useState } from "react";
import { useSnapshot } from "valtio";
import { formatElapsed } from "../lib/format.ts";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { For } from "../ui/role.tsx";
import { Spinner } from "../ui/spinner.tsx";
import { useNow } from "../ui/use-now.ts";
import type { PreviewStore } from "./preview-store.ts";
import { ServerLog } from "./server-log.tsx";
import { startSteps, timeLimitOf } from "./start-steps.ts";

/** The server reports a missed deadline itself. If it has not after this much longer, it has gone silent. */
const OVERDUE_MS = 60_000;

const ICONS = {
  done: <CircleCheck className="text-good" />,
  current: <Spinner className="text-accent-ink" />,
  ahead: <Circle className="text-line-strong" />,
};

export function StartProgress({ sessionId, preview }: { sessionId: string; preview: PreviewStore }) {
  const { phases, waking } = useSnapshot(preview.state);
  const now = useNow(1_000);
  const [since, setSince] = useState(now);
  const phase = phases.at(-1);
  const overdue = now > Math.max(since, phase ? Date.parse(phase.deadline_at) : 0) + OVERDUE_MS;
  const title = phase?.name === "fetching" ? "Importing your project…" : `${waking ? "Waking" : "Starting"} your app…`;

  function restart() {
    setSince(now);
    void preview.act("restart");
  }

  return (
    <div className="m-auto w-full max-w-lg p-4 sm:p-6">
      <h3 className="text-base font-semibold tracking-tight">{title}</h3>
      <For least="editor">
        <p className="mt-1 text-muted">You can already write in the chat.</p>
      </For>
      <div className="card mt-4 overflow-hidden">
        <ol aria-label="Steps" className="space-y-2.5 p-4">
          {startSteps(phases, now - since, now).map(({ label, state, elapsedMs }) => (
            <li key={label} aria-current={state === "current" && "step"} className="flex gap-2.5 *:[svg]:mt-0.5">
              {ICONS[state]}
              <div className="flex-1">
                <p className={state === "current" ? "font-medium" : "text-muted"}>{label}</p>
                {state === "current" && phase && <p className="text-xs/5 text-muted">{timeLimitOf(phase)}</p>}
              </div>
              {elapsedMs !== null && (
                <span className="text-[13px]/5 text-muted tabular-nums">{formatElapsed(elapsedMs)}</span>
              )}
            </li>
          ))}
        </ol>
        <For least="editor">
          <ServerLog sessionId={sessionId} status="starting" className="h-36 border-t" />
        </For>
      </div>
      {overdue && (
        <Notice
          tone="warn"
          className="mt-3"
          actions={
            <Button size="sm" onClick={restart}>
              Retry
            </Button>
          }
        >
          This is taking longer than it should. Your work is saved.
        </Notice>
      )}
    </div>
  );
}
