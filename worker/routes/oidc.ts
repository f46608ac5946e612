import * as z from "zod";
import { accountFor } from "../accounts/oidc-accounts.ts";
import { beginAtProvider, CALLBACK_PATH, Checks, finishAtProvider, OidcError } from "../accounts/oidc-provider.ts";
import { setAttemptCookie, takeAttemptCookie } from "../http/cookie.ts";
import { signInWithWork } from "../http/guards.ts";
import { type AppContext, createRouter } from "../http/router.ts";
import { throttleAddress } from "../http/throttle.ts";
import { settings } from "../lib/settings.ts";
import { readToken, signToken } from "../lib/tokens.ts";
import { AppError, decodeInput } from "../protocol/common/errors.ts";

const ATTEMPT_SECONDS = 15 * 60;

const Start = z.object({ invitation: z.string().max(200).optional() });
const Attempt = Start.extend({ checks: Checks });

/** These are pages of a browser's visit, so a failure leads back to one of ours that explains it. */
async function redirectAfter(c: AppContext, step: () => Promise<string>) {
  if (!settings().OIDC_ISSUER) throw new AppError("not_found", "This reshape has no company sign-in.");
  await throttleAddress(c, `oidc ${c.req.path}`);
  const next = await step().catch((error) =>
    error instanceof OidcError ? `/login?provider=${error.failure}` : Promise.reject(error),
  );
  c.header("cache-control", "no-store");
  return c.redirect(next);
}

export const oidcRoutes = createRouter();

oidcRoutes.get("/api/auth/oidc", (c) =>
  redirectAfter(c, async () => {
    const { url, checks } = await beginAtProvider();
    const exp = Math.floor(Date.now() / 1_000) + ATTEMPT_SECONDS;
    const attempt = await signToken("reshape-oidc", { ...decodeInput(Start, c.req.query()), checks, exp });
    setAttemptCookie(c, attempt, ATTEMPT_SECONDS);
    return url;
  }),
);

oidcRoutes.get(CALLBACK_PATH, (c) =>
  redirectAfter(c, async () => {
    const attempt = await readToken("reshape-oidc", Attempt, takeAttemptCookie(c) ?? "");
    if (!attempt) throw new OidcError("expired");
    const user = await accountFor(
      await finishAtProvider(new URL(c.req.url).search, attempt.checks),
      attempt.invitation,
    );
    await signInWithWork(c, user, { isVouched: true });
    // The page gets its token by way of the cookie, so none is ever in an address.
    return "/login?provider=done";
  }),
);
