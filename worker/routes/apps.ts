import { createRoute } from "@hono/zod-openapi";
import { eq } from "drizzle-orm";
import * as z from "zod";
import { type Membership, membershipsOf, requireMembership } from "../apps/access.ts";
import { announceChange, deleteApp, updateApp } from "../apps/lifecycle.ts";
import { presentApp } from "../apps/present.ts";
import { restartSessions } from "../apps/session-app.ts";
import { describeWork } from "../apps/work.ts";
import { checkKey } from "../codex-auth/model-access.ts";
import { accessOf } from "../db/access.ts";
import { audit } from "../db/audit-log.ts";
import { sessions } from "../db/schema.ts";
import { appParams, needsAppRole, needsRole, needsToken, sessionParams, versionParams } from "../http/guards.ts";
import { type AppContext, answers, createRouter, jsonBody } from "../http/router.ts";
import { throttleAddress } from "../http/throttle.ts";
import { presentSettings, toSettingsChange } from "../projects/settings-store.ts";
import { App, AppWithSettings, DEFAULT_TEST_USER, TestUserName, UpdateApp, Work } from "../protocol/api/apps.ts";
import { toGuidanceChange } from "../protocol/api/guidance.ts";
import { Success } from "../protocol/api/sessions.ts";
import { ViewId } from "../protocol/page/views.ts";
import { appObject, facetOf } from "../storage/stubs.ts";

const tags = ["Apps"];
const ofApp = { tags, path: "/api/apps/{id}" as const, request: { params: appParams } };

async function withSettings(membership: Membership) {
  const app = await presentApp(membership);
  if (app.role === "viewer") return app;
  return { ...app, settings: presentSettings(await appObject(app.id).readSettings(), app.source) };
}

const ownApp = async (c: AppContext, appId: string) =>
  presentApp(await requireMembership(c.var.actor.id, appId, "viewer"));

export const appRoutes = createRouter()
  .openapi(
    createRoute({
      method: "get",
      path: "/api/apps",
      summary: "The apps that you are a member of",
      tags,
      ...needsToken,
      responses: answers(z.array(App)),
    }),
    async (c) => {
      const userId = c.var.caller.user.id;
      return c.json(await Promise.all((await membershipsOf(userId)).map(presentApp)), 200);
    },
  )
  .openapi(
    createRoute({
      ...ofApp,
      method: "get",
      summary: "An app",
      ...needsAppRole("viewer"),
      responses: answers(AppWithSettings),
    }),
    async (c) => c.json(await withSettings(c.var.membership), 200),
  )
  .openapi(
    createRoute({
      ...ofApp,
      method: "put",
      summary: "Change the fields that are given. A change of the settings restarts the app's running sessions",
      ...needsAppRole("owner"),
      request: { params: appParams, body: jsonBody(UpdateApp) },
      responses: answers(AppWithSettings),
    }),
    async (c) => {
      const { app, role } = c.var.membership;
      const userId = c.var.caller.user.id;
      const {
        name = app.name,
        monthly_token_cap: monthlyTokenCap = app.monthlyTokenCap,
        api_key,
        notes,
        protected_paths,
        ...settings
      } = c.req.valid("json");
      const stored = appObject(app.id);
      if (api_key) await throttleAddress(c, "api-key").then(() => checkKey(api_key));
      if (Object.keys(settings).length > 0) {
        await stored.changeSettings(userId, toSettingsChange(settings));
        await restartSessions(app.id);
      }
      if (api_key !== undefined) await stored.setApiKey(api_key, userId);
      await stored.changeGuidance(userId, toGuidanceChange({ notes, protected_paths }));
      await updateApp(app, userId, { name, monthlyTokenCap });
      await announceChange(app.id);
      return c.json(await withSettings({ app: { ...app, name, monthlyTokenCap }, role }), 200);
    },
  )
  .openapi(
    createRoute({
      ...ofApp,
      method: "delete",
      summary: "Delete an app with all of its sessions",
      ...needsAppRole("owner"),
      responses: answers(Success),
    }),
    async (c) => {
      await deleteApp(c.var.membership.app.id);
      return c.json({ success: true }, 200);
    },
  )
  .openapi(
    createRoute({
      method: "get",
      path: "/api/work",
      summary: "Your sessions with their state, their people and their warnings, most recently used first",
      tags,
      ...needsToken,
      request: { query: z.object({ app_id: z.string().optional().describe("Only this app's") }) },
      responses: answers(z.array(Work)),
    }),
    async (c) => {
      const userId = c.var.caller.user.id;
      const { app_id } = c.req.valid("query");
      return c.json(
        await describeWork(userId, await accessOf(userId, app_id ? eq(sessions.appId, app_id) : undefined)),
        200,
      );
    },
  )
  .openapi(
    createRoute({
      method: "post",
      path: "/api/sessions/{id}/versions/{v}/base",
      summary: "Have new changes of an app that came as a zip start from this version. A 409 during a turn",
      tags,
      ...needsRole("owner"),
      request: { params: versionParams },
      responses: answers(App),
    }),
    async (c) => {
      const { id: sessionId, v } = c.req.valid("param");
      const appId = await facetOf(sessionId, "versions").markAsBase(v);
      await audit({ sessionId }, c.var.actor.id, "setting", `made version ${v} the base of new changes`);
      return c.json(await ownApp(c, appId), 200);
    },
  )
  .openapi(
    createRoute({
      method: "put",
      path: "/api/sessions/{id}/test-sign-in",
      summary:
        "Keep your sign-in in the preview as a test user, and have new changes start with this session's data. A 409 during a turn",
      tags,
      ...needsRole("owner"),
      request: {
        params: sessionParams,
        body: jsonBody(z.object({ view_id: ViewId, name: TestUserName.default(DEFAULT_TEST_USER) })),
      },
      responses: answers(App),
    }),
    async (c) => {
      const { view_id: viewId, name } = c.req.valid("json");
      const appId = await facetOf(c.var.session.id, "versions").saveTestUser(name, { visitor: c.var.actor.id, viewId });
      return c.json(await ownApp(c, appId), 200);
    },
  )
  .openapi(
    createRoute({
      ...ofApp,
      method: "delete",
      path: "/api/apps/{id}/test-sign-in",
      summary:
        "Forget a test user, or all. The data goes with the last, but stays in the sessions that started with it",
      ...needsAppRole("owner"),
      request: { ...ofApp.request, query: z.object({ name: z.string().optional() }) },
      responses: answers(App),
    }),
    async (c) => {
      const { id } = c.var.membership.app;
      await appObject(id).forgetTestUsers(c.var.caller.user.id, c.req.valid("query").name);
      return c.json(await presentApp(c.var.membership), 200);
    },
  );
