import { env } from "cloudflare:workers";
import { createMiddleware } from "hono/factory";
import { AppError } from "../protocol/common/errors.ts";
import type { AppContext, AppEnv } from "./router.ts";

async function spend(limiter: RateLimit, c: AppContext, subject: string) {
  const address = c.req.header("cf-connecting-ip") ?? "local";
  const { success } = await limiter.limit({ key: `${subject} ${address}` });
  if (!success) throw new AppError("too_many_requests", "Too many attempts. Wait a minute, then try again.");
}

export const throttleAddress = (c: AppContext, action: string) => spend(env.ADDRESS_THROTTLE, c, action);

/** The key includes the IP address, so that a stranger's guesses cannot lock the owner out. */
export const throttlePasswordGuess = (c: AppContext, account: string) => spend(env.PASSWORD_THROTTLE, c, account);

export const throttled = (action: string) =>
  createMiddleware<AppEnv>(async (c, next) => {
    await throttleAddress(c, action);
    await next();
  });
