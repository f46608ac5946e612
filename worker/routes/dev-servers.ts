import { createRoute } from "@hono/zod-openapi";
import * as z from "zod";
import { accessOf, presentStatus } from "../db/access.ts";
import { callHost } from "../host/client.ts";
import { needsRole, needsToken, sessionParams } from "../http/guards.ts";
import { type AppContext, answers, createRouter } from "../http/router.ts";
import type { ServerAction } from "../protocol/api/preview.ts";
import { BulkServerResult, ServerActionResult, ServerLogs, ServerStatus } from "../protocol/api/preview.ts";
import { linesOfPart } from "../protocol/api/recipe.ts";
import { AppError } from "../protocol/common/errors.ts";
import { MAX_LOG_LINES } from "../protocol/common/limits.ts";
import { facetOf, sessionObject } from "../storage/stubs.ts";

const tags = ["Dev servers"];

const LogsQuery = z.object({
  lines: z.coerce.number().int().min(1).default(100).describe(`${MAX_LOG_LINES} are kept`),
  part: z.string().optional().describe("Only those of this part of the recipe"),
});

/** Returns the sessions that the caller created and may still change. */
async function ownSessions(c: AppContext) {
  const all = await accessOf(c.var.caller.user.id);
  return all.filter(({ session, userId, role }) => session.userId === userId && role !== "viewer");
}

/** Runs `act` on each of the caller's sessions, and lists those for which it returned true. */
async function forOwnSessions(c: AppContext, act: (sessionId: string) => Promise<boolean>) {
  const ids = (await ownSessions(c)).map(({ session }) => session.id);
  const acted = await Promise.all(ids.map(act));
  return { success: true, session_ids: ids.filter((_, index) => acted[index]) };
}

const controlRoute = <Action extends ServerAction>(action: Action, summary: string) =>
  createRouter().openapi(
    createRoute({
      method: "post",
      path: `/api/dev-servers/${action}/{id}`,
      summary,
      tags,
      ...needsRole(action === "start" ? "viewer" : "editor"),
      request: { params: sessionParams },
      responses: answers(ServerActionResult),
    }),
    async (c) => {
      const status = await facetOf(c.var.session.id, "server").control(action);
      if (status.error)
        throw new AppError(status.failure?.kind === "busy" ? "host_busy" : "host_unavailable", status.error);
      return c.json({ ...(await presentStatus(c.var.access, status)), success: true }, 200);
    },
  );

export const devServerRoutes = createRouter()
  .route("/", controlRoute("start", "Start the dev server, unless it is up"))
  .route("/", controlRoute("stop", "Stop the dev server"))
  .route("/", controlRoute("restart", "Start the dev server afresh"))
  .openapi(
    createRoute({
      method: "get",
      path: "/api/dev-servers/status/{id}",
      summary: "The dev server's status",
      tags,
      ...needsRole("viewer"),
      request: { params: sessionParams },
      responses: answers(ServerStatus),
    }),
    async (c) =>
      c.json(await presentStatus(c.var.access, await facetOf(c.var.session.id, "server").status("poll")), 200),
  )
  .openapi(
    createRoute({
      method: "get",
      path: "/api/dev-servers/status",
      summary: "The status of each of your dev servers",
      tags,
      ...needsToken,
      responses: answers(z.array(ServerStatus)),
    }),
    async (c) => {
      const statuses = (await ownSessions(c)).map(async (access) =>
        presentStatus(access, await facetOf(access.session.id, "server").status("list")),
      );
      return c.json(await Promise.all(statuses), 200);
    },
  )
  .openapi(
    createRoute({
      method: "get",
      path: "/api/dev-servers/logs/{id}",
      summary: "The last lines that the dev server printed",
      tags,
      ...needsRole("editor"),
      request: { params: sessionParams, query: LogsQuery },
      responses: answers(ServerLogs),
    }),
    async (c) => {
      const logs = await callHost({ method: "GET", path: "/logs", sessionId: c.var.session.id }, z.array(z.string()));
      const { lines, part } = c.req.valid("query");
      return c.json({ success: true, logs: (part ? linesOfPart(logs, part) : logs).slice(-lines) }, 200);
    },
  )
  .openapi(
    createRoute({
      method: "post",
      path: "/api/dev-servers/cleanup",
      summary: "Free the processes and disk of your sessions that are not in a turn. No work is lost",
      tags,
      ...needsToken,
      responses: answers(BulkServerResult),
    }),
    async (c) => c.json(await forOwnSessions(c, (id) => sessionObject(id).cleanUp()), 200),
  )
  .openapi(
    createRoute({
      method: "post",
      path: "/api/dev-servers/shutdown-all",
      summary: "Stop all of your dev servers",
      tags,
      ...needsToken,
      responses: answers(BulkServerResult),
    }),
    async (c) => {
      const result = await forOwnSessions(c, async (id) => {
        const { status } = await facetOf(id, "server").status("list");
        await facetOf(id, "server").control("stop");
        return status !== "stopped";
      });
      return c.json(result, 200);
    },
  );
