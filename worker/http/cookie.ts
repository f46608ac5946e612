import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { SIGN_IN_LIFETIME_MS } from "../accounts/sign-ins.ts";
import { settings } from "../lib/settings.ts";
import { AppError } from "../protocol/common/errors.ts";
import type { AppContext } from "./router.ts";

function cookie(suffix = "") {
  const { protocol, port } = new URL(settings().PUBLIC_URL);
  const secure = protocol === "https:";
  // Browsers share cookies between ports, so each instance on one computer needs its own cookie name.
  const name = secure ? "__Host-reshape" : `reshape_${port}`;
  return { name: name + suffix, options: { secure, path: "/", httpOnly: true, sameSite: "Lax" } as const };
}

export function setTokenCookie(c: AppContext, token: string) {
  const { name, options } = cookie();
  setCookie(c, name, token, { ...options, maxAge: SIGN_IN_LIFETIME_MS / 1_000 });
}

export function clearTokenCookie(c: AppContext) {
  const { name, options } = cookie();
  deleteCookie(c, name, options);
}

/** Browsers send Origin with every write and socket, so a request without it is not cross-site. */
export function refuseOtherOrigins(c: AppContext) {
  const origin = c.req.header("origin");
  if (origin !== undefined && origin !== new URL(c.req.url).origin) {
    throw new AppError("forbidden", "This request came from another site, so it was refused.");
  }
}

export function readTokenCookie(c: AppContext): string | undefined {
  const token = getCookie(c, cookie().name);
  if (token) refuseOtherOrigins(c);
  return token;
}

/** Ties a visit to the company's provider to this browser. */
export function setAttemptCookie(c: AppContext, attempt: string, maxAge: number) {
  const { name, options } = cookie("-oidc");
  setCookie(c, name, attempt, { ...options, maxAge });
}

export function takeAttemptCookie(c: AppContext): string | undefined {
  const { name, options } = cookie("-oidc");
  return deleteCookie(c, name, options);
}
