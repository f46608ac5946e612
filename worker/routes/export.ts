import { createRoute } from "@hono/zod-openapi";
import * as z from "zod";
import { audit } from "../db/audit-log.ts";
import { downloadFromHost } from "../host/client.ts";
import { needsRole, sessionParams } from "../http/guards.ts";
import { accepts, answers, createRouter, jsonBody, refusals } from "../http/router.ts";
import { ExportFormat, ExportStatus, GitHubExportRequest, UpdateRequest } from "../protocol/api/export.ts";
import { VersionAction } from "../protocol/api/sessions.ts";
import { AppError } from "../protocol/common/errors.ts";
import { fileStem } from "../protocol/common/file-stem.ts";
import { playwrightSpec } from "../protocol/common/playwright-spec.ts";
import { facetOf } from "../storage/stubs.ts";
import { gitHubAccountRoutes, requireGitHubToken } from "./github-account.ts";
import { pullRequestRoutes } from "./pull-request.ts";

const common = { tags: ["Export"], ...needsRole("editor") };

const CONTENT_TYPES = { zip: "application/zip", patch: "text/x-patch" };

const download = (body: BodyInit | null, type: string, name: string) =>
  new Response(body, {
    headers: {
      "content-type": type,
      "content-disposition": `attachment; filename="${name}"`,
      "cache-control": "no-store",
    },
  });

export const exportRoutes = createRouter()
  .route("/", gitHubAccountRoutes)
  .route("/", pullRequestRoutes)
  .openapi(
    createRoute({
      ...common,
      method: "get",
      path: "/api/sessions/{id}/export",
      summary: "The project as a zip, or the changes since import for `git am`. With no changes, a patch is a 409",
      request: { params: sessionParams, query: z.object({ format: ExportFormat.default("zip") }) },
      responses: { 200: { description: "The file" }, ...refusals },
    }),
    async (c) => {
      const { id, title } = c.var.session;
      const { format } = c.req.valid("query");
      const order = await facetOf(id, "exports").prepareDownload(c.var.actor, format);
      const { body } = await downloadFromHost(id, order);
      await audit({ sessionId: id }, c.var.actor.id, "export", `downloaded a ${format}`);
      return download(body, CONTENT_TYPES[format], `${fileStem(title)}.${format}`);
    },
  )
  .openapi(
    createRoute({
      ...common,
      method: "get",
      path: "/api/sessions/{id}/export/tests",
      summary: "The acceptance tests of the unmerged changes, as a Playwright spec. With none, it is a 409",
      request: { params: sessionParams },
      responses: { 200: { description: "The file" }, ...refusals },
    }),
    async (c) => {
      const { id, title } = c.var.session;
      const tests = await facetOf(id, "exports").tests();
      if (tests.length === 0) throw new AppError("conflict", "These changes have no acceptance tests.");
      await audit({ sessionId: id }, c.var.actor.id, "export", "downloaded the tests");
      return download(playwrightSpec(tests), "text/plain; charset=utf-8", `${fileStem(title)}.spec.ts`);
    },
  )
  .openapi(
    createRoute({
      ...common,
      method: "post",
      path: "/api/sessions/{id}/export/review",
      summary: "Have Codex read the whole diff in a fresh conversation. Its findings come to the status, as `review`",
      request: { params: sessionParams },
      responses: accepts(ExportStatus),
    }),
    async (c) => c.json(await facetOf(c.var.session.id, "exports").requestReview(c.var.actor), 202),
  )
  .openapi(
    createRoute({
      ...common,
      method: "get",
      path: "/api/sessions/{id}/export/github",
      summary: "Where an export to GitHub goes, and how the last one went",
      request: { params: sessionParams },
      responses: answers(ExportStatus),
    }),
    async (c) => c.json(await facetOf(c.var.session.id, "exports").status(), 200),
  )
  .openapi(
    createRoute({
      ...common,
      method: "post",
      path: "/api/sessions/{id}/export/github",
      summary: "Push to a new repository, or open or update a pull request",
      request: { params: sessionParams, body: jsonBody(GitHubExportRequest) },
      responses: accepts(ExportStatus),
    }),
    async (c) => {
      const token = await requireGitHubToken(c.var.caller.user);
      return c.json(
        await facetOf(c.var.session.id, "exports").startGitHubExport(c.var.actor.id, token, c.req.valid("json")),
        202,
      );
    },
  )
  .openapi(
    createRoute({
      ...common,
      method: "post",
      path: "/api/sessions/{id}/update",
      summary: "Bring in the new commits of the imported branch and of the pull request, as a turn in the chat",
      request: { params: sessionParams, body: jsonBody(UpdateRequest) },
      responses: accepts(VersionAction),
    }),
    async (c) => {
      const { message } = await facetOf(c.var.session.id, "exports").requestUpdate(
        c.var.actor,
        c.req.valid("json").token,
      );
      return c.json({ message }, 202);
    },
  );
