import { createMiddleware } from "hono/factory";
import * as z from "zod";
import { isAdmitted, requireDemo } from "../accounts/admission.ts";
import { adoptWork } from "../accounts/removal.ts";
import { type Caller, findCaller, issueToken, SIGN_IN_LIFETIME_MS, type SignInKind } from "../accounts/sign-ins.ts";
import { createUser } from "../accounts/users.ts";
import { requireAccess, requireMembership } from "../apps/access.ts";
import { actorOf } from "../db/access.ts";
import type { UserRow } from "../db/schema.ts";
import { HOUR_MS } from "../lib/time.ts";
import { bearerToken } from "../lib/tokens.ts";
import { migrateSessionsOf } from "../migrations/due-sessions.ts";
import type { AuthResponse } from "../protocol/api/accounts.ts";
import type { Role } from "../protocol/api/team.ts";
import { AppError } from "../protocol/common/errors.ts";
import { readTokenCookie, refuseOtherOrigins, setTokenCookie } from "./cookie.ts";
import type { AppContext, AppEnv } from "./router.ts";
import { throttleAddress } from "./throttle.ts";

/** A sign-in is renewed at most this often, so that polling does not keep writing to the database. */
const RENEW_AFTER_MS = HOUR_MS;

export async function signIn(c: AppContext, userId: string, kind?: SignInKind): Promise<AuthResponse> {
  const token = await issueToken(userId, kind);
  setTokenCookie(c, token);
  return { access_token: token, token_type: "bearer", expires_in: SIGN_IN_LIFETIME_MS / 1_000 };
}

export async function requireCaller(token: string | undefined): Promise<Caller> {
  const caller = await findCaller(token);
  if (caller && isAdmitted(caller.user)) return caller;
  throw new AppError("invalid_token", token ? "Your sign-in has expired. Please sign in again." : "Please sign in.");
}

export const tokenOf = (c: AppContext) => bearerToken(c.req.raw) ?? readTokenCookie(c);

const signedIn = createMiddleware<AppEnv>(async (c, next) => {
  const caller = await requireCaller(tokenOf(c));
  if (Date.now() - caller.renewedAt > RENEW_AFTER_MS) await signIn(c, caller.user.id, { id: caller.signInId });
  await migrateSessionsOf(caller.user.id);
  c.set("caller", caller);
  await next();
});

export const cookieUser = async (c: AppContext) => (await findCaller(readTokenCookie(c)))?.user;

export async function cookieGuest(c: AppContext) {
  const user = await cookieUser(c);
  return user?.userType === "guest" ? user : undefined;
}

/** Returns the demo account whose bearer token this request carries, if any. */
export async function bearerDemo(c: AppContext) {
  const user = (await findCaller(bearerToken(c.req.raw)))?.user;
  return user?.userType === "demo" ? user : undefined;
}

/** The sessions of this browser's guest or demo account come along. */
export async function signInWithWork(c: AppContext, user: UserRow, kind?: SignInKind): Promise<AuthResponse> {
  const visitor = (await bearerDemo(c)) ?? (await cookieUser(c));
  if (visitor?.userType === "guest" || (visitor?.userType === "demo" && user.userType === "connected"))
    await adoptWork(visitor.id, user.id);
  return signIn(c, user.id, kind);
}

export async function signInNewGuest(c: AppContext) {
  requireDemo();
  // Without this, any site could replace a visitor's cookie with a guest's.
  refuseOtherOrigins(c);
  await throttleAddress(c, "guest");
  const guest = await createUser({ userType: "guest" });
  await signIn(c, guest.id);
  return guest;
}

/** Spread this into a route to require a sign-in, and to say so in the OpenAPI document. */
export const needsToken = { middleware: [signedIn], security: [{ bearer: [] }] };

export const sessionParams = z.object({ id: z.string().describe("The session's id") });

export const versionParams = sessionParams.extend({ v: z.coerce.number().int().describe("The version's id") });
export const appParams = z.object({ id: z.string().describe("The app's id") });

const guardedBy = (least: Role, admit: (c: AppContext, id: string) => Promise<void>) => ({
  ...needsToken,
  description: `For ${least === "owner" ? "owners" : `${least}s and above`}.`,
  middleware: [
    signedIn,
    createMiddleware<AppEnv>(async (c, next) => {
      await admit(c, c.req.param("id") ?? "");
      await next();
    }),
  ],
});

/** Spread the result into a route whose path has the session's `{id}`. */
export const needsRole = (least: Role) =>
  guardedBy(least, async (c, id) => {
    const access = await requireAccess(c.var.caller.user.id, id, least);
    c.set("access", access);
    c.set("session", access.session);
    c.set("actor", actorOf(c.var.caller.user, access.role));
  });

/** Spread the result into a route whose path has the app's `{id}`. */
export const needsAppRole = (least: Role) =>
  guardedBy(least, async (c, id) => c.set("membership", await requireMembership(c.var.caller.user.id, id, least)));
