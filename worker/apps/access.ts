import { and, eq } from "drizzle-orm";
import { type Access, accessTo } from "../db/access.ts";
import { db } from "../db/client.ts";
import { type AppRow, appMembers, apps } from "../db/schema.ts";
import { sessionNotFound } from "../db/sessions.ts";
import { type Role, requireRole } from "../protocol/api/team.ts";
import { AppError } from "../protocol/common/errors.ts";

export type Membership = { app: AppRow; role: Role };

export const appNotFound = () => new AppError("not_found", "App not found.");

/** A non-member gets "not found", so that they cannot tell whether the session exists. */
export async function requireAccess(userId: string, sessionId: string, least: Role): Promise<Access> {
  const access = await accessTo(userId, sessionId);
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
