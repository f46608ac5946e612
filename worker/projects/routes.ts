import * as z from "zod";
import { callHost } from "../host/client.ts";
import { answers, createRouter } from "../http/router.ts";
import { FRAMEWORKS } from "../protocol/frameworks.ts";
import { ProjectAnalysis, ProjectDetection, ProjectType } from "../protocol/preview.ts";
import { needsOwnSession, sessionParams } from "../sessions/guards.ts";
import { sessionObject } from "../sessions/queries.ts";

const tags = ["Projects"];

async function readProject<Answer>(sessionId: string, answer: z.ZodType<Answer>): Promise<Answer> {
  await sessionObject(sessionId).attachHost();
  return callHost({ method: "GET", path: "/project", sessionId }, answer);
}

export const projectRoutes = createRouter();

projectRoutes.openapi(
  {
    method: "get",
    path: "/api/projects/types",
    summary: "The kinds of project that are recognised",
    tags,
    responses: answers(z.array(ProjectType)),
  },
  (c) =>
    c.json(
      FRAMEWORKS.map(({ id, name, port }) => ({ id, name, port })),
      200,
    ),
);

projectRoutes.openapi(
  {
    method: "get",
    path: "/api/projects/detect/{id}",
    summary: "What kind of project the workspace holds",
    tags,
    ...needsOwnSession,
    request: { params: sessionParams },
    responses: answers(ProjectDetection),
  },
  async (c) => c.json(await readProject(c.var.session.id, ProjectDetection), 200),
);

projectRoutes.openapi(
  {
    method: "post",
    path: "/api/projects/analyze/{id}",
    summary: "The same, with the evidence, dependencies and scripts",
    tags,
    ...needsOwnSession,
    request: { params: sessionParams },
    responses: answers(ProjectAnalysis),
  },
  async (c) => c.json(await readProject(c.var.session.id, ProjectAnalysis), 200),
);
