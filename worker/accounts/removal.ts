import { eq, isNull } from "drizzle-orm";
import { adoptMemberships, appsNeedingAnOwner, leaveAllApps } from "../apps/members.ts";
import { accessOf } from "../db/access.ts";
import { db } from "../db/client.ts";
import { modelTurns, sessions, type UserRow, users } from "../db/schema.ts";
import { isLocalInstall } from "../lib/settings.ts";
import { DAY_MS } from "../lib/time.ts";
import { AppError } from "../protocol/common/errors.ts";
import { deleteSession } from "../sessions/lifecycle.ts";
import { accountObject } from "../storage/stubs.ts";
import { revokeSignIns } from "./sign-ins.ts";

const IDLE_LIFETIME_MS = { guest: 7 * DAY_MS, demo: 30 * DAY_MS };

/** Returns when the account is removed unless it is used again, or undefined if it never expires. */
export function expiryTime({ userType, lastSeenAt }: UserRow): number | undefined {
  return isLocalInstall() || userType === "connected" ? undefined : lastSeenAt + IDLE_LIFETIME_MS[userType];
}

/** The user's row is deleted last, so that a removal that fails halfway can be run again. */
export async function removeAccount(userId: string, eraseCredentials = () => accountObject(userId).erase()) {
  const [ownerless] = await appsNeedingAnOwner(userId);
  if (ownerless) {
    const advice = "Make another member an owner, or delete the app, before you delete your account.";
    throw new AppError("conflict", `You are the last owner of “${ownerless.name}”. ${advice}`);
  }
  for (const { session } of await accessOf(userId, isNull(sessions.appId))) await deleteSession(session.id);
  await leaveAllApps(userId);
  await eraseCredentials();
  await db().delete(users).where(eq(users.id, userId));
}

/** Gives the sessions and apps of a guest or a demo account to the account that the same browser has just signed in to. */
export async function adoptWork(visitorId: string, userId: string) {
  await revokeSignIns(visitorId, { keepsPreviews: true });
  await db().batch([
    db().update(sessions).set({ userId }).where(eq(sessions.userId, visitorId)),
    db().update(modelTurns).set({ userId }).where(eq(modelTurns.userId, visitorId)),
  ]);
  await adoptMemberships(visitorId, userId);
  await removeAccount(visitorId);
}
