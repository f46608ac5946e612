import type { PreviewLocation } from "../../../worker/protocol/api/messages.ts";
import { Session, Version, VersionAction, type VersionVerb } from "../../../worker/protocol/api/sessions.ts";
import { API_BASE, request } from "../http.ts";
import { locationQuery, sessionPath } from "./sessions.ts";

const versions = (sessionId: string) => `${sessionPath(sessionId)}/versions`;

export const versionsApi = {
  list: (sessionId: string) => request("GET", versions(sessionId), Version.array()),
  act: (verb: VersionVerb, sessionId: string, id: number, place: PreviewLocation) =>
    request("POST", `${versions(sessionId)}/${id}/${verb}?${locationQuery(place)}`, VersionAction),
  pictureUrl: (sessionId: string, id: number, pictureId: string) =>
    `${API_BASE}${versions(sessionId)}/${id}/pictures/${pictureId}`,
  fork: (sessionId: string, id: number) => request("POST", `${versions(sessionId)}/${id}/fork`, Session),
};
