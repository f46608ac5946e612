import {
  ChatGptAuthorization,
  CodexDisconnected,
  CodexLoginStart,
  CodexSessionStatus,
  CodexStatus,
} from "../../../worker/protocol/api/codex-auth.ts";
import { request } from "../http.ts";

export const codexApi = {
  status: () => request("GET", "/api/codex-auth/auth/status", CodexStatus),
  /** The popup has no home page to go to, so it shows a 401 instead. */
  statusForPopup: () => request("GET", "/api/codex-auth/auth/status", CodexStatus, { showsOwn401: true }),
  sessionStatus: (sessionId: string) =>
    request("GET", `/api/codex-auth/auth/status/container/${sessionId}`, CodexSessionStatus),
  start: () => request("POST", "/api/codex-auth/auth/start", CodexLoginStart),
  startDemo: () => request("POST", "/api/codex-auth/auth/start-demo", CodexLoginStart, { withoutToken: true }),
  authorizeChatGpt: () => request("POST", "/api/codex-auth/auth/chatgpt", ChatGptAuthorization),
  connectApiKey: (api_key: string) =>
    request("POST", "/api/codex-auth/auth/api-key", CodexStatus, { body: { api_key } }),
  disconnect: () => request("DELETE", "/api/codex-auth/auth/disconnect", CodexDisconnected),
};
