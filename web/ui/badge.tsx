import clsx from "clsx";
import type { ReactNode } from "react";
import type { ServerState } from "../../worker/protocol/api/preview.ts";
import { TONES, type Tone } from "./tone.ts";

export function Badge({ tone = "neutral", dot, children }: { tone?: Tone; dot?: boolean; children: ReactNode }) {
  return (
    <span
      className={clsx(
        "inline-flex shrink-0 items-center gap-1.5 rounded-full px-2 py-0.5 text-xs font-medium",
        TONES[tone],
      )}
    >
      {dot && <span className="size-1.5 rounded-full bg-current" />}
      {children}
    </span>
  );
}

/** The badge is subtle while all is well. `of` names the connection that it is about. */
export const LiveBadge = ({ live, of }: { live: boolean; of: string }) => (
  <span className="inline-flex shrink-0 items-center gap-1.5 text-xs text-muted">
    <span className={clsx("size-1.5 rounded-full", live ? "bg-good" : "bg-line-strong")} />
    <span className={clsx(live && "sr-only")}>{of}:</span>
    <span title={`${of}: ${live ? "connected" : "not connected"}`}>{live ? "Live" : "Offline"}</span>
  </span>
);

const SERVER_LOOKS: Record<ServerState["status"], { tone: Tone; label: string }> = {
  running: { tone: "neutral", label: "Running" },
  starting: { tone: "warn", label: "Starting" },
  error: { tone: "bad", label: "Error" },
  stopped: { tone: "neutral", label: "Stopped" },
};

export function ServerBadge({ status, asleep }: Pick<ServerState, "status" | "asleep">) {
  const { tone, label } = SERVER_LOOKS[status];
  return <Badge tone={tone}>{status === "stopped" && asleep ? "Asleep" : label}</Badge>;
}
