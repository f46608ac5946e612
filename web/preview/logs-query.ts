import { queryOptions } from "@tanstack/react-query";
import type { ServerState } from "../../worker/protocol/api/preview.ts";
import { serversApi } from "../lib/api/servers.ts";

const LOG_LINES = 20;
/** The cause of a failed install or a crash is rarely within the last few lines. */
const START_LOG_LINES = 200;
const LOGS_POLL_MS = { starting: 1_000, running: 5_000, error: false, stopped: false } as const;

/** The status is part of the key, so that the lines that explain a failure are fetched when it happens. */
export const logsQuery = (sessionId: string, status: ServerState["status"] = "stopped", part?: string) =>
  queryOptions({
    queryKey: ["logs", sessionId, status, part],
    queryFn: () =>
      serversApi.logs(sessionId, status === "starting" || status === "error" ? START_LOG_LINES : LOG_LINES, part),
    staleTime: 0,
    gcTime: 0,
    refetchInterval: LOGS_POLL_MS[status],
  });
