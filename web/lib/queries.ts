import { queryOptions } from "@tanstack/react-query";
import { parseResponse } from "hono/client";
import { appsApi } from "./api/apps.ts";
import { authApi } from "./api/auth.ts";
import { codexApi } from "./api/codex.ts";
import { demosApi } from "./api/demos.ts";
import { projectsApi } from "./api/projects.ts";
import { serversApi } from "./api/servers.ts";
import { testsApi } from "./api/tests.ts";
import { versionsApi } from "./api/versions.ts";
import { api } from "./http.ts";
import { queryClient } from "./query-client.ts";

const HEALTH_POLL_MS = 30_000;
const WORK_POLL_MS = 60_000;
const DEGRADED_POLL_MS = 5_000;

export const healthQuery = queryOptions({
  queryKey: ["health"],
  queryFn: serversApi.health,
  refetchInterval: ({ state }) => (state.data?.status === "ok" ? HEALTH_POLL_MS : DEGRADED_POLL_MS),
});

/** A sign-in can finish after polling has stopped, so coming back to the tab always asks again. */
export const codexStatusQuery = queryOptions({
  queryKey: ["codex"],
  queryFn: codexApi.status,
  refetchOnWindowFocus: "always",
});

export const messageLimitQuery = queryOptions({ queryKey: ["message-limit"], queryFn: authApi.messageLimit });

/** The list is polled, because teammates and the repository change it too. */
export const workQuery = (appId?: string) =>
  queryOptions({
    queryKey: appId ? ["work", appId] : ["work"],
    queryFn: () => appsApi.work(appId),
    staleTime: 0,
    refetchInterval: WORK_POLL_MS,
  });

export const testsQuery = (sessionId: string) =>
  queryOptions({ queryKey: ["tests", sessionId], queryFn: () => testsApi.list(sessionId), staleTime: 0 });

export const appsQuery = queryOptions({ queryKey: ["apps"], queryFn: appsApi.list, staleTime: 0 });

export const appQuery = (id: string) =>
  queryOptions({
    queryKey: ["apps", id],
    queryFn: () => appsApi.get(id),
    staleTime: 0,
    refetchOnWindowFocus: "always",
  });

export const refetchApps = () => queryClient.invalidateQueries({ queryKey: appsQuery.queryKey });

export const serversQuery = queryOptions({ queryKey: ["servers"], queryFn: serversApi.list, refetchOnMount: "always" });

/** The list is dropped when the panel closes, since an old one would mark the wrong version as current. */
export const versionsQuery = (sessionId: string) =>
  queryOptions({ queryKey: ["versions", sessionId], queryFn: () => versionsApi.list(sessionId), gcTime: 0 });

export const scenariosQuery = (demoId: string) =>
  queryOptions({ queryKey: ["scenarios", demoId], queryFn: () => demosApi.scenarios(demoId) });

export const detectionQuery = (sessionId: string) =>
  queryOptions({ queryKey: ["detection", sessionId], queryFn: () => projectsApi.detect(sessionId) });

/** A form starts from these settings, so they are never cached from the last time that it was open. */
export const settingsQuery = (sessionId: string) =>
  queryOptions({
    queryKey: ["settings", sessionId],
    queryFn: () => projectsApi.settings(sessionId),
    gcTime: 0,
    staleTime: Infinity,
  });

export const gitHubAccountQuery = queryOptions({
  queryKey: ["github"],
  queryFn: () => parseResponse(api.github.token.$get()),
  gcTime: 0,
});
