import {
  BulkServerResult,
  Health,
  ServerActionResult,
  ServerLogs,
  ServerStatus,
} from "../../../worker/protocol/api/preview.ts";
import { request } from "../http.ts";

export const serversApi = {
  health: () => request("GET", "/api/health", Health),
  act: (action: "start" | "stop" | "restart", sessionId: string) =>
    request("POST", `/api/dev-servers/${action}/${sessionId}`, ServerActionResult),
  status: (sessionId: string) => request("GET", `/api/dev-servers/status/${sessionId}`, ServerStatus),
  list: () => request("GET", "/api/dev-servers/status", ServerStatus.array()),
  logs: (sessionId: string, lines: number, part?: string) =>
    request(
      "GET",
      `/api/dev-servers/logs/${sessionId}?lines=${lines}${part ? `&part=${encodeURIComponent(part)}` : ""}`,
      ServerLogs,
    ),
  cleanup: () => request("POST", "/api/dev-servers/cleanup", BulkServerResult),
  shutdownAll: () => request("POST", "/api/dev-servers/shutdown-all", BulkServerResult),
};
