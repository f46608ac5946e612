import { and, eq, type SQL } from "drizzle-orm";
import { type Access, accessOf } from "../db/access.ts";
import { db } from "../db/client.ts";
import { type AppRow, appMembers, apps, sessions } from "../db/schema.ts";
import { sessionNotFound } from "../db/sessions.ts";
import { AppError } from "../protocol/errors.ts";
import { type Role, requireRole } from "../protocol/team.ts";
import { sessionObject } from "../storage/stubs.ts";

export type Membership = { app: AppRow; role: Role };

export const appNotFound = () => new AppError("not_found", "App not found.");

/** First lets each session that has imported a project make its app. */
export async function listAccess(userId: string, which?: SQL): Promise<Access[]> {
  const found = await accessOf(userId, which);
  const unsettled = found.filter(({ session }) => session.isUnsettled);
  if (unsettled.length === 0) return found;
  await Promise.all(unsettled.map(({ session }) => sessionObject(session.id).settleApp()));
  return accessOf(userId, which);
}

/** A stranger's session is as absent as one that never existed. */
export async function requireAccess(userId: string, sessionId: string, least: Role): Promise<Access> {
  const [access] = await listAccess(userId, eq(sessions.id, sessionId));
  if (!access) throw sessionNotFound();
  requireRole(access.role, least);
  return access;
}

export const membershipsOf = (userId: string, appId?: string): Promise<Membership[]> =>
  db()
    .select({ app: apps, role: appMembers.role })
    .from(appMembers)
    .innerJoin(apps, eq(apps.id, appMembers.appId))
    .where(and(eq(appMembers.userId, userId), appId === undefined ? undefined : eq(apps.id, appId)))
    .orderBy(apps.name);

export async function requireMembership(userId: string, appId: string, least: Role): Promise<Membership> {
  const [membership] = await membershipsOf(userId, appId);
  if (!membership) throw appNotFound();
  requireRole(membership.role, least);
  return membership;
}
