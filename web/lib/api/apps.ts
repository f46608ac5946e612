import {
  App,
  Invitation,
  InvitationLink,
  Invited,
  Member,
  Removal,
  type UpdateApp,
  Work,
} from "../../../worker/protocol/api/apps.ts";
import { Success } from "../../../worker/protocol/api/sessions.ts";
import type { Role } from "../../../worker/protocol/api/team.ts";
import { request } from "../http.ts";
import { sessionPath } from "./sessions.ts";

const appPath = (id: string) => `/api/apps/${encodeURIComponent(id)}`;
const linkPath = (token: string) => `/api/invitations/${encodeURIComponent(token)}`;

export const appsApi = {
  list: () => request("GET", "/api/apps", App.array()),
  get: (id: string) => request("GET", appPath(id), App),
  update: (id: string, body: UpdateApp) => request("PUT", appPath(id), App, { body }),
  delete: (id: string) => request("DELETE", appPath(id), Success),
  work: (appId?: string) =>
    request("GET", `/api/work${appId ? `?app_id=${encodeURIComponent(appId)}` : ""}`, Work.array()),
  markAsBase: (sessionId: string, version: number) =>
    request("POST", `${sessionPath(sessionId)}/versions/${version}/base`, App),
  saveTestSignIn: (sessionId: string, view_id: string) =>
    request("PUT", `${sessionPath(sessionId)}/test-sign-in`, App, { body: { view_id } }),
  forgetTestSignIn: (id: string) => request("DELETE", `${appPath(id)}/test-sign-in`, App),
};

export const membersApi = {
  list: (appId: string) => request("GET", `${appPath(appId)}/members`, Member.array()),
  setRole: (appId: string, userId: string, role: Role) =>
    request("PUT", `${appPath(appId)}/members/${userId}`, Member, { body: { role } }),
  remove: (appId: string, userId: string) => request("DELETE", `${appPath(appId)}/members/${userId}`, Removal),
  invitations: (appId: string) => request("GET", `${appPath(appId)}/invitations`, Invitation.array()),
  invite: (appId: string, role: Role) =>
    request("POST", `${appPath(appId)}/invitations`, InvitationLink, { body: { role } }),
  revoke: (appId: string, id: string) => request("DELETE", `${appPath(appId)}/invitations/${id}`, Success),
  invited: (token: string) => request("GET", linkPath(token), Invited, { withoutToken: true }),
  accept: (token: string) => request("POST", `${linkPath(token)}/accept`, App),
};
