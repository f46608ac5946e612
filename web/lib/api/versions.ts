import { Session, Version, VersionAction } from "../../../worker/protocol/sessions.ts";
import { API_BASE, request } from "../http.ts";
import { sessionPath } from "./sessions.ts";

const versions = (sessionId: string) => `${sessionPath(sessionId)}/versions`;

export const versionsApi = {
  list: (sessionId: string) => request("GET", versions(sessionId), Version.array()),
  act(action: "restore" | "undo", sessionId: string, id: number, pagePath: string | undefined) {
    const query = pagePath ? `?page_path=${encodeURIComponent(pagePath)}` : "";
    return request("POST", `${versions(sessionId)}/${id}/${action}${query}`, VersionAction);
  },
  pictureUrl: (sessionId: string, id: number, pictureId: string) =>
    `${API_BASE}${versions(sessionId)}/${id}/pictures/${pictureId}`,
  fork: (sessionId: string, id: number) => request("POST", `${versions(sessionId)}/${id}/fork`, Session),
};
