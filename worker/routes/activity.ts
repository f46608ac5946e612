import { createRoute } from "@hono/zod-openapi";
import * as z from "zod";
import { auditLog } from "../db/audit-log.ts";
import { usageOf } from "../db/token-usage.ts";
import { appParams, needsAppRole } from "../http/guards.ts";
import { answers, createRouter } from "../http/router.ts";
import { AUDIT_PAGE_SIZE, AuditEvent, MemberUsage, MONTHS_OF_USAGE } from "../protocol/api/activity.ts";

const forOwners = { tags: ["Apps"], ...needsAppRole("owner") };

export const activityRoutes = createRouter()
  .openapi(
    createRoute({
      ...forOwners,
      method: "get",
      path: "/api/apps/{id}/activity",
      summary: `Who invited, removed, shared, published, exported or changed a setting. The newest ${AUDIT_PAGE_SIZE}`,
      request: {
        params: appParams,
        query: z.object({ before: z.coerce.number().int().optional().describe("The last id of the page before") }),
      },
      responses: answers(z.array(AuditEvent)),
    }),
    async (c) => c.json(await auditLog(c.var.membership.app.id, c.req.valid("query").before), 200),
  )
  .openapi(
    createRoute({
      ...forOwners,
      method: "get",
      path: "/api/apps/{id}/usage",
      summary: `Each member's turns and tokens, for ${MONTHS_OF_USAGE} months`,
      request: { params: appParams },
      responses: answers(z.array(MemberUsage)),
    }),
    async (c) => c.json(await usageOf(c.var.membership.app.id), 200),
  );
