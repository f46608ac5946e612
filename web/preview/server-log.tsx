import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import type { ServerState } from "../../worker/protocol/api/preview.ts";
import { errorText } from "../lib/api-error.ts";
import { useStickToEnd } from "../ui/use-stick-to-end.ts";
import { logsQuery } from "./logs-query.ts";

interface ServerLogProps {
  sessionId: string;
  status: ServerState["status"] | undefined;
  /** If this is set, only the lines of that part of the recipe are shown. */
  part?: string | undefined;
  className: string;
}

export function ServerLog({ sessionId, status, part, className }: ServerLogProps) {
  const { data, error, isPending } = useQuery(logsQuery(sessionId, status, part));
  const scroller = useStickToEnd(status);
  const text = data?.logs.join("\n");
  const noLogs = error ? errorText(error, "Failed to fetch the logs") : "No output yet.";

  return (
    <div
      ref={scroller}
      role="log"
      aria-label="Server log"
      aria-live="off"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard can scroll only what it can focus
      tabIndex={0}
      className={clsx("overflow-y-auto bg-sunken text-left -outline-offset-2", className)}
    >
      <pre className={clsx("p-3 text-xs/5 wrap-anywhere whitespace-pre-wrap", !text && "text-muted")}>
        {isPending ? "Loading…" : text || noLogs}
      </pre>
    </div>
  );
}
