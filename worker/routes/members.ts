import { createRoute } from "@hono/zod-openapi";
import * as z from "zod";
import { requireMembership } from "../apps/access.ts";
import { invite, listInvitations, noteUse, requireInvitation, revokeInvitation } from "../apps/invitations.ts";
import { join, listMembers, removeMember, setRole } from "../apps/members.ts";
import { presentApp } from "../apps/present.ts";
import { appParams, needsAppRole, needsToken } from "../http/guards.ts";
import { answers, createRouter, jsonBody } from "../http/router.ts";
import { App, Invitation, InvitationLink, Invited, Member, NewInvitation, Removal } from "../protocol/api/apps.ts";
import { Success } from "../protocol/api/sessions.ts";
import { requireRole } from "../protocol/api/team.ts";

const tags = ["Members"];
const ofMember = {
  tags,
  path: "/api/apps/{id}/members/{user_id}" as const,
  request: { params: appParams.extend({ user_id: z.string() }) },
};
const ofInvitations = {
  tags,
  path: "/api/apps/{id}/invitations" as const,
  ...needsAppRole("owner"),
  request: { params: appParams },
};
const ofLink = { tags, request: { params: z.object({ token: z.string().describe("The last part of the link") }) } };

export const memberRoutes = createRouter()
  .openapi(
    createRoute({
      method: "get",
      path: "/api/apps/{id}/members",
      summary: "The app's members, owners first",
      tags,
      ...needsAppRole("viewer"),
      request: { params: appParams },
      responses: answers(z.array(Member)),
    }),
    async (c) => c.json(await listMembers(c.var.membership.app.id), 200),
  )
  .openapi(
    createRoute({
      ...ofMember,
      method: "put",
      summary: "Change a member's role, at once. Lowering the last owner is a 409",
      ...needsAppRole("owner"),
      request: { ...ofMember.request, body: jsonBody(Member.pick({ role: true })) },
      responses: answers(Member.optional()),
    }),
    async (c) => {
      const { id, user_id } = c.req.valid("param");
      await setRole(id, user_id, c.req.valid("json").role);
      return c.json(
        (await listMembers(id)).find((member) => member.user_id === user_id),
        200,
      );
    },
  )
  .openapi(
    createRoute({
      ...ofMember,
      method: "delete",
      summary: "Remove a member at once, as an owner, or leave. Removing the last owner is a 409",
      ...needsAppRole("viewer"),
      responses: answers(Removal),
    }),
    async (c) => {
      const { id, user_id } = c.req.valid("param");
      if (user_id !== c.var.caller.user.id) requireRole(c.var.membership.role, "owner");
      return c.json({ success: true, replaced_review_links: await removeMember(id, user_id) }, 200);
    },
  )
  .openapi(
    createRoute({
      ...ofInvitations,
      method: "get",
      summary: "The links that are still good",
      responses: answers(z.array(Invitation)),
    }),
    async (c) => c.json(await listInvitations(c.var.membership.app.id), 200),
  )
  .openapi(
    createRoute({
      ...ofInvitations,
      method: "post",
      summary: "Make a link with which anyone can join in this role, until it expires",
      request: { params: appParams, body: jsonBody(NewInvitation) },
      responses: answers(InvitationLink),
    }),
    async (c) => {
      const { role, days } = c.req.valid("json");
      return c.json(await invite(c.var.membership.app.id, c.var.caller.user.id, role, days), 200);
    },
  )
  .openapi(
    createRoute({
      ...ofInvitations,
      method: "delete",
      path: "/api/apps/{id}/invitations/{invitation_id}",
      summary: "Revoke a link. Those who have joined with it stay",
      request: { params: appParams.extend({ invitation_id: z.string().describe("Its id, or its token") }) },
      responses: answers(Success),
    }),
    async (c) => {
      await revokeInvitation(c.var.membership.app.id, c.req.valid("param").invitation_id);
      return c.json({ success: true }, 200);
    },
  )
  .openapi(
    createRoute({
      ...ofLink,
      method: "get",
      path: "/api/invitations/{token}",
      summary: "What a link invites to",
      responses: answers(Invited),
    }),
    async (c) => {
      const { app, role } = await requireInvitation(c.req.valid("param").token);
      c.header("cache-control", "no-store");
      return c.json({ app_name: app.name, role }, 200);
    },
  )
  .openapi(
    createRoute({
      ...ofLink,
      method: "post",
      path: "/api/invitations/{token}/accept",
      summary: "Join the app. A member's role is never lowered by it",
      ...needsToken,
      responses: answers(App.extend({ app_id: z.string() })),
    }),
    async (c) => {
      const userId = c.var.caller.user.id;
      const { id, app, role } = await requireInvitation(c.req.valid("param").token);
      await noteUse(id, userId);
      await join(app.id, userId, role);
      return c.json({ ...(await presentApp(await requireMembership(userId, app.id, "viewer"))), app_id: app.id }, 200);
    },
  );
