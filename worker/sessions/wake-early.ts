import { cookieUser } from "../accounts/guards.ts";
import { createRouter } from "../http/router.ts";
import { requireOwnSession, sessionObject } from "./queries.ts";

/** Starts a sleeping session while its owner's browser is still loading the workspace. */
export const wakeEarly = createRouter();

wakeEarly.get("/chat/:id", (c, next) => {
  async function wake() {
    const user = await cookieUser(c);
    if (user) await sessionObject((await requireOwnSession(user.id, c.req.param("id"))).id).serverStatus("visit");
  }
  // The page itself says what is wrong with the address.
  c.executionCtx.waitUntil(wake().catch(() => {}));
  return next();
});
