import { createRoute } from "@hono/zod-openapi";
import * as z from "zod";
import { requireMembership } from "../apps/access.ts";
import { invite, listInvitations, requireInvitation, revokeInvitation } from "../apps/invitations.ts";
import { acceptInvitation, listMembers, removeMember, setRole } from "../apps/members.ts";
import { presentApp } from "../apps/present.ts";
import { audit } from "../db/audit-log.ts";
import { appParams, needsAppRole, needsToken } from "../http/guards.ts";
import { answers, createRouter, jsonBody } from "../http/router.ts";
import { App, Invitation, InvitationLink, Invited, Member, NewInvitation, Removal } from "../protocol/api/apps.ts";
import { Success } from "../protocol/api/sessions.ts";
import { AS_ROLE, requireRole } from "../protocol/api/team.ts";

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
      const { role } = c.req.valid("json");
      const member = (await listMembers(id)).find((each) => each.user_id === user_id);
      await setRole(id, user_id, role);
      if (member && member.role !== role)
        await audit(
          { appId: id },
          c.var.caller.user.id,
          "member",
          `made ${member.email ?? member.name} ${AS_ROLE[role]}`,
        );
      return c.json(member && { ...member, role }, 200);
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
      return c.json(
        { success: true, replaced_review_links: await removeMember(id, user_id, c.var.caller.user.id) },
        200,
      );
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
      const [appId, userId] = [c.var.membership.app.id, c.var.caller.user.id];
      const link = await invite(appId, userId, role, days);
      await audit({ appId }, userId, "invitation", `made an invitation link for ${role}s`);
      return c.json(link, 200);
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
      const { id: appId, invitation_id } = c.req.valid("param");
      const { role } = await revokeInvitation(appId, invitation_id);
      await audit({ appId }, c.var.caller.user.id, "invitation", `revoked an invitation link for ${role}s`);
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
      const app = await acceptInvitation(c.req.valid("param").token, userId);
      return c.json({ ...(await presentApp(await requireMembership(userId, app.id, "viewer"))), app_id: app.id }, 200);
    },
  );
