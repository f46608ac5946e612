import { queryOptions } from "@tanstack/react-query";
import { projectsApi } from "../lib/api/projects.ts";
import { serversApi } from "../lib/api/servers.ts";

const LOG_LINES = 20;
const LOGS_POLL_MS = 5_000;

export const detectionQuery = (sessionId: string) =>
  queryOptions({ queryKey: ["detection", sessionId], queryFn: () => projectsApi.detect(sessionId) });

export const projectTypesQuery = queryOptions({ queryKey: ["project-types"], queryFn: projectsApi.types });

/** The status is part of the key, so that the lines that explain a failure are fetched when it happens. */
export const logsQuery = (sessionId: string, status: string | undefined) =>
  queryOptions({
    queryKey: ["logs", sessionId, status],
    queryFn: () => serversApi.logs(sessionId, LOG_LINES),
    staleTime: 0,
    refetchInterval: status === "running" || status === "starting" ? LOGS_POLL_MS : false,
  });
