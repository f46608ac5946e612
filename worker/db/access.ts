import { and, desc, eq, inArray, isNull, or, type SQL } from "drizzle-orm";
import { newPreviewLabel, previewOrigin } from "../lib/preview-addresses.ts";
import { type SharedStatus, statusFor } from "../protocol/api/preview.ts";
import type { Actor, Author, Role } from "../protocol/api/team.ts";
import { db } from "./client.ts";
import { appMembers, previewGrants, type SessionRow, sessions, type UserRow, users } from "./schema.ts";

export type Access = { session: SessionRow; userId: string; role: Role; previewLabel: string | null };

/** Decides all session access, newest first. An app's sessions are open to its members, others to their creator. */
export async function accessOf(userId: string, which?: SQL): Promise<Access[]> {
  const ownApps = db().select({ id: appMembers.appId }).from(appMembers).where(eq(appMembers.userId, userId));
  const isOpen = or(inArray(sessions.appId, ownApps), and(isNull(sessions.appId), eq(sessions.userId, userId)));
  const rows = await db()
    .select({ session: sessions, role: appMembers.role, previewLabel: previewGrants.label })
    .from(sessions)
    .leftJoin(appMembers, and(eq(appMembers.appId, sessions.appId), eq(appMembers.userId, userId)))
    .leftJoin(previewGrants, and(eq(previewGrants.sessionId, sessions.id), eq(previewGrants.userId, userId)))
    .where(and(isOpen, which))
    .orderBy(desc(sessions.updatedAt));
  return rows.map(({ role, ...row }) => ({ ...row, userId, role: role ?? "owner" }));
}

export const accessTo = async (userId: string, sessionId: string): Promise<Access | undefined> =>
  (await accessOf(userId, eq(sessions.id, sessionId)))[0];

/** Each member has an origin of their own, and so their own cookies and storage. */
export async function previewUrlOf({ session, userId, previewLabel }: Access): Promise<string> {
  if (previewLabel) return previewOrigin(previewLabel);
  const { label } = await db()
    .insert(previewGrants)
    .values({ label: newPreviewLabel(), sessionId: session.id, userId })
    .onConflictDoUpdate({ target: [previewGrants.sessionId, previewGrants.userId], set: { userId } })
    .returning()
    .get();
  return previewOrigin(label);
}

export const presentStatus = async (access: Access, status: SharedStatus) =>
  statusFor(access.role, status, await previewUrlOf(access));

export function authorOf({ id, userType, fullName, email }: UserRow): Author {
  const name = fullName && /\p{L}/u.test(fullName) ? fullName.replace(/\p{Cc}/gu, " ") : undefined;
  return userType === "connected" && email ? { id, name: name ?? email, email } : { id, name: name ?? "Guest" };
}

export const actorOf = (user: UserRow, role: Role): Actor => ({ ...authorOf(user), role });

/** Returns the owners who can still sign in. */
export async function ownersOf(appId: string): Promise<Author[]> {
  const rows = await db()
    .select({ user: users })
    .from(appMembers)
    .innerJoin(users, eq(users.id, appMembers.userId))
    .where(and(eq(appMembers.appId, appId), eq(appMembers.role, "owner"), isNull(users.disabledAt)))
    .orderBy(appMembers.joinedAt);
  return rows.map(({ user }) => authorOf(user));
}
