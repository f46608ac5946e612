import { and, eq, isNull, lt } from "drizzle-orm";
import * as z from "zod";
import { accessOf } from "../db/access.ts";
import { db } from "../db/client.ts";
import { forgetGrants } from "../db/preview-grants.ts";
import { previewGrants, signIns, type UserRow, users } from "../db/schema.ts";
import { settings } from "../lib/settings.ts";
import { DAY_MS } from "../lib/time.ts";
import { readToken, signToken } from "../lib/tokens.ts";
import { facetOf } from "../storage/stubs.ts";
import { hashPassword } from "./passwords.ts";
import { updateUser } from "./users.ts";

export const SIGN_IN_LIFETIME_MS = 30 * DAY_MS;
/** Use does not extend this, so that whoever has left the company is soon asked to sign in again. */
const VOUCHED_LIFETIME_MS = 7 * DAY_MS;

/** `id` names a sign-in to extend. A new one `isVouched` if it came through the company's provider. */
export type SignInKind = { id?: string; isVouched?: boolean };

export type Caller = { user: UserRow; signInId: string; renewedAt: number; expiresAt: number };

const Claims = z.object({ sub: z.string(), sid: z.string(), exp: z.number() });

/** Starts a sign-in, or extends the given one, and returns a token for it. */
export async function issueToken(
  userId: string,
  { id: existingSignInId, isVouched }: SignInKind = {},
): Promise<string> {
  const id = existingSignInId ?? crypto.randomUUID();
  const now = Date.now();
  await db().batch([
    db()
      .delete(signIns)
      .where(and(eq(signIns.userId, userId), lt(signIns.renewedAt, now - SIGN_IN_LIFETIME_MS))),
    // This must not be an upsert: a renewal that races a sign-out would bring the row back.
    existingSignInId
      ? db().update(signIns).set({ renewedAt: now }).where(eq(signIns.id, id))
      : db()
          .insert(signIns)
          .values({ id, userId, renewedAt: now, vouchedAt: isVouched ? now : null }),
    db().update(users).set({ lastSeenAt: now }).where(eq(users.id, userId)),
  ]);
  const exp = Math.floor((now + SIGN_IN_LIFETIME_MS) / 1_000);
  return signToken("reshape-user", { sub: userId, sid: id, exp, jti: crypto.randomUUID() });
}

export async function findCaller(token: string | undefined): Promise<Caller | undefined> {
  const claims = token && (await readToken("reshape-user", Claims, token));
  if (!claims) return undefined;
  const found = await db()
    .select({ user: users, renewedAt: signIns.renewedAt, vouchedAt: signIns.vouchedAt })
    .from(signIns)
    .innerJoin(users, eq(users.id, signIns.userId))
    .where(and(eq(signIns.id, claims.sid), eq(users.id, claims.sub), isNull(users.disabledAt)))
    .get();
  if (!found) return undefined;
  const { user, renewedAt, vouchedAt } = found;
  const expiresAt = Math.min(claims.exp * 1_000, (vouchedAt ?? Infinity) + VOUCHED_LIFETIME_MS);
  const isByPassword = user.userType === "connected" && vouchedAt === null;
  // A sign-in may have been under way while its password was taken away.
  const hasPassword = user.passwordHash !== null && !settings().OIDC_ONLY;
  if (expiresAt <= Date.now() || (isByPassword && !hasPassword)) return undefined;
  return { user, renewedAt, signInId: claims.sid, expiresAt };
}

type SignOut = {
  onlySignInId?: string;
  /** Keeps the preview addresses of a user who only changes identity, so their app keeps its browser storage. */
  keepsPreviews?: boolean;
};

/** Ends one sign-in, or all of a user's, along with the sockets that were opened with it and their preview addresses. */
export async function revokeSignIns(userId: string, { onlySignInId, keepsPreviews }: SignOut = {}) {
  await db()
    .delete(signIns)
    .where(and(eq(signIns.userId, userId), onlySignInId ? eq(signIns.id, onlySignInId) : undefined));
  const ended = keepsPreviews
    ? []
    : await db().delete(previewGrants).where(eq(previewGrants.userId, userId)).returning();
  forgetGrants();
  const labels = new Map(ended.map(({ sessionId, label }) => [sessionId, label]));
  const sessions = await accessOf(userId);
  await Promise.all(
    sessions.map(({ session: { id } }) => facetOf(id, "team").signOut(userId, onlySignInId, labels.get(id))),
  );
}

/** Whoever knew the old password may be signed in, so every sign-in ends. */
export async function changePassword(userId: string, password: string) {
  await updateUser(userId, { passwordHash: hashPassword(password) });
  await revokeSignIns(userId);
}
