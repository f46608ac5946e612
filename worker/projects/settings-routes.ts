import { answers, createRouter, jsonBody } from "../http/router.ts";
import { ProjectSettings, UpdateProjectSettings } from "../protocol/projects.ts";
import { needsOwnSession, sessionParams } from "../sessions/guards.ts";
import { sessionObject } from "../sessions/queries.ts";
import { parseEnvFile } from "./env-file.ts";

const tags = ["Projects"];

export const projectSettingsRoutes = createRouter();

projectSettingsRoutes.openapi(
  {
    method: "get",
    path: "/api/projects/settings/{id}",
    summary: "How the project is installed and started",
    tags,
    ...needsOwnSession,
    request: { params: sessionParams },
    responses: answers(ProjectSettings),
  },
  async (c) => c.json(await sessionObject(c.var.session.id).projectSettings(), 200),
);

projectSettingsRoutes.openapi(
  {
    method: "put",
    path: "/api/projects/settings/{id}",
    summary: "Change the settings that are given, and restart the server",
    tags,
    ...needsOwnSession,
    request: { params: sessionParams, body: jsonBody(UpdateProjectSettings) },
    responses: answers(ProjectSettings),
  },
  async (c) => {
    const { env, ...change } = c.req.valid("json");
    const variables = env === undefined ? undefined : parseEnvFile(env ?? "");
    const session = sessionObject(c.var.session.id);
    await session.changeProjectSettings({ ...change, env: variables });
    await session.controlServer("restart");
    return c.json(await session.projectSettings(), 200);
  },
);
