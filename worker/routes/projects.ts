import { createRoute } from "@hono/zod-openapi";
import * as z from "zod";
import { callHost } from "../host/client.ts";
import { needsRole, sessionParams } from "../http/guards.ts";
import { answers, createRouter, jsonBody } from "../http/router.ts";
import { toSettingsChange } from "../projects/settings-store.ts";
import { DataAction, ProjectAnalysis, ProjectDetection, ProjectType } from "../protocol/api/preview.ts";
import { ProjectSettings, UpdateProjectSettings } from "../protocol/api/projects.ts";
import { Success } from "../protocol/api/sessions.ts";
import { FRAMEWORKS } from "../protocol/common/frameworks.ts";
import { appObject, facetOf } from "../storage/stubs.ts";

const tags = ["Projects"];

async function readProject<Answer>(sessionId: string, answer: z.ZodType<Answer>): Promise<Answer> {
  await facetOf(sessionId, "server").attachHost();
  return callHost({ method: "GET", path: "/project" as const, sessionId }, answer);
}

export const projectRoutes = createRouter()
  .openapi(
    createRoute({
      method: "get",
      path: "/api/projects/types",
      summary: "The kinds of project that are recognised",
      tags,
      responses: answers(z.array(ProjectType)),
    }),
    (c) =>
      c.json(
        FRAMEWORKS.map(({ id, name, port }) => ({ id, name, port })),
        200,
      ),
  )
  .openapi(
    createRoute({
      method: "get",
      path: "/api/projects/detect/{id}",
      summary: "What kind of project the workspace holds",
      tags,
      ...needsRole("viewer"),
      request: { params: sessionParams },
      responses: answers(ProjectDetection),
    }),
    async (c) => c.json(await readProject(c.var.session.id, ProjectDetection), 200),
  )
  .openapi(
    createRoute({
      method: "post",
      path: "/api/projects/analyze/{id}",
      summary: "The same, with the evidence, dependencies and scripts",
      tags,
      ...needsRole("viewer"),
      request: { params: sessionParams },
      responses: answers(ProjectAnalysis),
    }),
    async (c) => c.json(await readProject(c.var.session.id, ProjectAnalysis), 200),
  )
  .openapi(
    createRoute({
      method: "get",
      path: "/api/projects/settings/{id}",
      summary: "How the project is installed and started",
      tags,
      ...needsRole("editor"),
      request: { params: sessionParams },
      responses: answers(ProjectSettings),
    }),
    async (c) => c.json(await facetOf(c.var.session.id, "app").settings(), 200),
  )
  .openapi(
    createRoute({
      method: "put",
      path: "/api/projects/settings/{id}",
      summary: "Change the settings that are given, for all sessions of the app, and restart their servers",
      tags,
      ...needsRole("owner"),
      request: { params: sessionParams, body: jsonBody(UpdateProjectSettings) },
      responses: answers(ProjectSettings),
    }),
    async (c) => {
      const { id } = c.var.session;
      await facetOf(id, "app").changeSettings(c.var.actor.id, toSettingsChange(c.req.valid("json")));
      await facetOf(id, "server").control("restart");
      return c.json(await facetOf(id, "app").settings(), 200);
    },
  )
  .openapi(
    createRoute({
      method: "post",
      path: "/api/projects/data/{id}/{action}",
      summary:
        "Return the app's data to its starting state or to `earlier_data_at`, or accept `data_loss`. A 409 during a turn",
      tags,
      ...needsRole("editor"),
      request: { params: sessionParams.extend({ action: DataAction }) },
      responses: answers(Success),
    }),
    async (c) => {
      const { id: sessionId, appId } = c.var.session;
      const input = {
        ...c.req.valid("param"),
        startingData: appId ? await appObject(appId).startingData() : undefined,
      };
      await facetOf(sessionId, "server").attachIdleHost();
      await callHost({ method: "POST", path: "/data", sessionId, input }, z.unknown());
      return c.json({ success: true }, 200);
    },
  );
