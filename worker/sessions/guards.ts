import { createMiddleware } from "hono/factory";
import * as z from "zod";
import { needsToken, signedIn } from "../accounts/guards.ts";
import type { AppEnv } from "../http/router.ts";
import { requireOwnSession } from "./queries.ts";

export const sessionParams = z.object({ id: z.string().describe("The session's id") });

const ownsSession = createMiddleware<AppEnv>(async (c, next) => {
  c.set("session", await requireOwnSession(c.var.caller.user.id, c.req.param("id") ?? ""));
  await next();
});

/** Spread into a route whose path has the session's `{id}`. */
export const needsOwnSession = { ...needsToken, middleware: [signedIn, ownsSession] };
