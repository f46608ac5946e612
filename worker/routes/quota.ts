import { createRoute } from "@hono/zod-openapi";
import { timingSafeEqual } from "hono/utils/buffer";
import * as z from "zod";
import { findUserByEmail } from "../accounts/users.ts";
import { limitStatus, resetTurnCount } from "../db/model-turns.ts";
import { needsToken, requireCaller, tokenOf } from "../http/guards.ts";
import { answers, createRouter } from "../http/router.ts";
import { throttlePasswordGuess } from "../http/throttle.ts";
import { settings } from "../lib/settings.ts";
import { MessageLimitStatus, ResetMessageCountQuery } from "../protocol/api/accounts.ts";
import { AppError } from "../protocol/common/errors.ts";

const tags = ["Accounts"];

export const quotaRoutes = createRouter()
  .openapi(
    createRoute({
      method: "get",
      path: "/api/auth/message-limit-status",
      summary: "How many model turns are left today",
      tags,
      ...needsToken,
      responses: answers(MessageLimitStatus),
    }),
    async (c) => c.json(await limitStatus(c.var.caller.user), 200),
  )
  .openapi(
    createRoute({
      method: "post",
      path: "/api/auth/reset-message-count",
      summary: "Reset a message count. Needs ADMIN_TOKEN, or a day without a counted message",
      tags,
      security: needsToken.security,
      request: { query: ResetMessageCountQuery, headers: z.object({ "x-admin-token": z.string().optional() }) },
      responses: answers(MessageLimitStatus),
    }),
    async (c) => {
      const { email } = c.req.valid("query");
      const offered = c.req.valid("header")["x-admin-token"];
      const { ADMIN_TOKEN } = settings();
      if (offered !== undefined || email !== undefined) {
        await throttlePasswordGuess(c, "admin");
        if (!ADMIN_TOKEN || !(await timingSafeEqual(ADMIN_TOKEN, offered ?? ""))) {
          throw new AppError("forbidden", "X-Admin-Token is not this deployment's ADMIN_TOKEN.");
        }
      }
      const user = email ? await findUserByEmail(email) : (await requireCaller(tokenOf(c))).user;
      if (!user) throw new AppError("not_found", "No account has this email.");
      if (offered !== undefined) await resetTurnCount(user.id);
      const status = await limitStatus(user);
      if (status.used > 0) {
        throw new AppError("forbidden", "Your count resets by itself, a day after each message.");
      }
      return c.json(status, 200);
    },
  );
