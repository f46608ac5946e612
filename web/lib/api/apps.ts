import { parseResponse } from "hono/client";
import type { UpdateApp } from "../../../worker/protocol/api/apps.ts";
import type { Role } from "../../../worker/protocol/api/team.ts";
import { api, apiWithoutToken, byId } from "../http.ts";
import { session } from "./sessions.ts";

const app = api.apps[":id"];
const member = app.members[":user_id"];
const byToken = (token: string) => ({ param: { token: encodeURIComponent(token) } });

export const appsApi = {
  list: () => parseResponse(api.apps.$get()),
  get: (id: string) => parseResponse(app.$get(byId(id))),
  update: (id: string, json: UpdateApp) => parseResponse(app.$put({ ...byId(id), json })),
  delete: (id: string) => parseResponse(app.$delete(byId(id))),
  activity: (id: string, before?: number) => parseResponse(app.activity.$get({ ...byId(id), query: { before } })),
  usage: (id: string) => parseResponse(app.usage.$get(byId(id))),
  work: (app_id?: string) => parseResponse(api.work.$get({ query: { app_id } })),
  markAsBase: (sessionId: string, v: number) =>
    parseResponse(session.versions[":v"].base.$post(byId(sessionId, { v }))),
  saveTestUser: (sessionId: string, view_id: string, name: string | undefined) =>
    parseResponse(session["test-sign-in"].$put({ ...byId(sessionId), json: { view_id, name } })),
  forgetTestUser: (id: string, name: string) =>
    parseResponse(app["test-sign-in"].$delete({ ...byId(id), query: { name } })),
};

export const membersApi = {
  list: (id: string) => parseResponse(app.members.$get(byId(id))),
  setRole: (id: string, user_id: string, role: Role) =>
    parseResponse(member.$put({ ...byId(id, { user_id }), json: { role } })),
  remove: (id: string, user_id: string) => parseResponse(member.$delete(byId(id, { user_id }))),
  invitations: (id: string) => parseResponse(app.invitations.$get(byId(id))),
  invite: (id: string, role: Role) => parseResponse(app.invitations.$post({ ...byId(id), json: { role } })),
  revoke: (id: string, invitation_id: string) =>
    parseResponse(app.invitations[":invitation_id"].$delete(byId(id, { invitation_id }))),
  invited: (token: string) => parseResponse(apiWithoutToken.invitations[":token"].$get(byToken(token))),
  accept: (token: string) => parseResponse(api.invitations[":token"].accept.$post(byToken(token))),
};
