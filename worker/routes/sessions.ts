import { createRoute } from "@hono/zod-openapi";
import * as z from "zod";
import { requireMembership } from "../apps/access.ts";
import { newChange } from "../apps/lifecycle.ts";
import { accessOf } from "../db/access.ts";
import { audit } from "../db/audit-log.ts";
import { presentSession, sessionNotFound, updateSession } from "../db/sessions.ts";
import { needsRole, needsToken, sessionParams } from "../http/guards.ts";
import { answers, createRouter, jsonBody } from "../http/router.ts";
import { throttleAddress } from "../http/throttle.ts";
import { toGuidanceChange } from "../protocol/api/guidance.ts";
import { MessageRange } from "../protocol/api/messages.ts";
import {
  CreateSessionRequest,
  DEFAULT_SESSION_TITLE,
  GuidedSession,
  NEW_CHANGE_TITLE,
  Session,
  SessionWithMessages,
  Success,
  UpdateSessionRequest,
} from "../protocol/api/sessions.ts";
import { requireRole } from "../protocol/api/team.ts";
import { createSession, deleteSession } from "../sessions/lifecycle.ts";
import { facetOf } from "../storage/stubs.ts";

const tags = ["Sessions"];

export const sessionRoutes = createRouter()
  .openapi(
    createRoute({
      method: "get",
      path: "/api/sessions",
      summary: "Your sessions and those of your apps, most recently used first",
      tags,
      ...needsToken,
      responses: answers(z.array(Session)),
    }),
    async (c) =>
      c.json(
        (await accessOf(c.var.caller.user.id)).map(({ session, role }) => presentSession(session, role)),
        200,
      ),
  )
  .openapi(
    createRoute({
      method: "post",
      path: "/api/sessions",
      summary: "Create a session from the React starter or from an app, and start its server",
      tags,
      ...needsToken,
      request: { body: jsonBody(CreateSessionRequest) },
      responses: answers(SessionWithMessages),
    }),
    async (c) => {
      const { title, description, app_id: appId } = c.req.valid("json");
      const userId = c.var.caller.user.id;
      const { role } = appId ? await requireMembership(userId, appId, "editor") : ({ role: "owner" } as const);
      await throttleAddress(c, "session");
      const details = {
        userId,
        title: title || (appId ? NEW_CHANGE_TITLE : DEFAULT_SESSION_TITLE),
        description: description || null,
      };
      const session = await (appId
        ? newChange(appId, details)
        : createSession({ ...details, demoId: null }, "react-starter"));
      return c.json(
        { ...presentSession(session, role), ...(await facetOf(session.id, "app").guidance()), messages: [] },
        200,
      );
    },
  )
  .openapi(
    createRoute({
      method: "get",
      path: "/api/sessions/{id}",
      summary: "A session with its messages",
      tags,
      ...needsRole("viewer"),
      request: { params: sessionParams, query: MessageRange },
      responses: answers(SessionWithMessages),
    }),
    async (c) => {
      const { session, actor } = c.var;
      const overview = await facetOf(session.id, "chat").overview(c.req.valid("query"));
      return c.json({ ...presentSession(session, actor.role), ...overview, your_id: actor.id }, 200);
    },
  )
  .openapi(
    createRoute({
      method: "put",
      path: "/api/sessions/{id}",
      summary: "Change the fields that are given. Notes and protected paths are the app's, and take an owner",
      tags,
      ...needsRole("editor"),
      request: { params: sessionParams, body: jsonBody(UpdateSessionRequest) },
      responses: answers(GuidedSession),
    }),
    async (c) => {
      const { notes, protected_paths, ...details } = c.req.valid("json");
      const { role } = c.var.actor;
      if (notes !== undefined || protected_paths !== undefined) requireRole(role, "owner");
      const session = await updateSession(c.var.session.id, details);
      if (!session) throw sessionNotFound();
      const guidance = await facetOf(session.id, "app").changeGuidance(
        c.var.actor.id,
        toGuidanceChange({ notes, protected_paths }),
      );
      await facetOf(session.id, "team").announceChange();
      return c.json({ ...presentSession(session, role), ...guidance }, 200);
    },
  )
  .openapi(
    createRoute({
      method: "delete",
      path: "/api/sessions/{id}",
      summary: "Delete a session with its log, checkpoints, processes and files. Someone else's takes an owner",
      tags,
      ...needsRole("editor"),
      request: { params: sessionParams },
      responses: answers(Success),
    }),
    async (c) => {
      const { session, actor } = c.var;
      if (session.userId !== actor.id) requireRole(actor.role, "owner");
      await audit({ sessionId: session.id }, actor.id, "delete", "deleted the session");
      await deleteSession(session.id);
      return c.json({ success: true }, 200);
    },
  );
