import { and, eq, exists, inArray, ne, notExists, sql } from "drizzle-orm";
import { alias } from "drizzle-orm/sqlite-core";
import { authorOf } from "../db/access.ts";
import { audit } from "../db/audit-log.ts";
import { db } from "../db/client.ts";
import { forgetGrants } from "../db/preview-grants.ts";
import { type AppRow, appMembers, previewGrants, sessions, users } from "../db/schema.ts";
import { sessionIdsOfApp } from "../db/sessions.ts";
import type { Member } from "../protocol/api/apps.ts";
import { AS_ROLE, Role } from "../protocol/api/team.ts";
import { AppError } from "../protocol/common/errors.ts";
import { appObject, facetOf } from "../storage/stubs.ts";
import { membershipsOf } from "./access.ts";
import { noteUse, requireInvitation, revokeLinksKnownTo } from "./invitations.ts";
import { announceChange, deleteApp } from "./lifecycle.ts";

const isMember = (appId: string, userId: string) => and(eq(appMembers.appId, appId), eq(appMembers.userId, userId));

/** Lists owners first, and within a role those who joined first. */
export async function listMembers(appId: string): Promise<Member[]> {
  const rows = await db()
    .select({ user: users, role: appMembers.role })
    .from(appMembers)
    .innerJoin(users, eq(users.id, appMembers.userId))
    .where(eq(appMembers.appId, appId))
    .orderBy(appMembers.joinedAt);
  return rows
    .sort((a, b) => Role.options.indexOf(b.role) - Role.options.indexOf(a.role))
    .map(({ user, role }) => {
      const { id, name, email = null } = authorOf(user);
      return { user_id: id, name, email, role, is_disabled: user.disabledAt ? true : undefined };
    });
}

/** Returns whether the user was a member. One statement checks and writes, so two owners cannot both step down. */
async function storeRole(appId: string, userId: string, role: Role | null) {
  const others = alias(appMembers, "others");
  const otherOwners = db()
    .select()
    .from(others)
    .where(and(eq(others.appId, appId), eq(others.role, "owner"), ne(others.userId, userId)));
  const where = and(isMember(appId, userId), role === "owner" ? undefined : exists(otherOwners));
  const [[before], [changed]] = await db().batch([
    db().select().from(appMembers).where(isMember(appId, userId)),
    role
      ? db().update(appMembers).set({ role }).where(where).returning()
      : db().delete(appMembers).where(where).returning(),
  ]);
  if (before && !changed) throw new AppError("conflict", "An app needs an owner. Make someone else an owner first.");
  return before !== undefined;
}

/** A null role only ends the membership. `removeMember` also replaces the review links. */
export async function setRole(appId: string, userId: string, role: Role | null) {
  const wasMember = await storeRole(appId, userId, role);
  // This also runs for a non-member, so that a removal that failed halfway can be run again.
  await enforceRole(appId, userId, wasMember ? role : null);
  if (!wasMember) throw new AppError("not_found", "This app has no such member.");
}

/**
 * Removes a member, replaces the review links that they may have copied, and returns those sessions' ids. The member is
 * a viewer meanwhile: they cannot read the new links, and a removal that fails halfway can be run again.
 */
export async function removeMember(appId: string, userId: string, byUserId: string): Promise<string[]> {
  const member = (await listMembers(appId)).find(({ user_id }) => user_id === userId);
  const replaced: string[] = [];
  if (member) {
    await storeRole(appId, userId, "viewer");
    for (const id of await sessionIdsOfApp(appId))
      if (await facetOf(id, "team").replaceReviewLink(member.name)) replaced.push(id);
  }
  await setRole(appId, userId, null);
  await audit(
    { appId },
    byUserId,
    "member",
    byUserId === userId ? "left the app" : `removed ${member?.email ?? member?.name}`,
  );
  return replaced;
}

/** Revokes the preview addresses, invitations, API key, sockets and turns that an earlier role allowed. */
export async function enforceRole(appId: string, userId: string, role: Role | null) {
  const ofApp = db().select({ id: sessions.id }).from(sessions).where(eq(sessions.appId, appId));
  const ownAddresses = and(eq(previewGrants.userId, userId), inArray(previewGrants.sessionId, ofApp));
  // Owners and editors have the same preview access, so they keep their address and their sign-in there.
  const ended = role && role !== "viewer" ? [] : await db().delete(previewGrants).where(ownAddresses).returning();
  forgetGrants();
  await revokeLinksKnownTo(appId, userId, role);
  if (role !== "owner" && (await appObject(appId).forgetKeyOf(userId))) await announceChange(appId);
  const endedIn = (id: string) => ended.find(({ sessionId }) => sessionId === id)?.label;
  await Promise.all(
    (await sessionIdsOfApp(appId)).map((id) => facetOf(id, "team").enforceRole(userId, role, endedIn(id))),
  );
}

/** Returns the user's apps that have other members but no other owner. */
export async function appsNeedingAnOwner(userId: string): Promise<AppRow[]> {
  const found: AppRow[] = [];
  for (const { app } of await membershipsOf(userId)) {
    const others = (await listMembers(app.id)).filter(({ user_id }) => user_id !== userId);
    if (others.length > 0 && others.every(({ role }) => role !== "owner")) found.push(app);
  }
  return found;
}

/** Takes an account that is being deleted out of its apps. An app with no other member is deleted. */
export async function leaveAllApps(userId: string) {
  for (const { app } of await membershipsOf(userId)) {
    const isAlone = (await listMembers(app.id)).length === 1;
    await (isAlone ? deleteApp(app.id) : removeMember(app.id, userId, userId));
  }
  const owner = sql`(select user_id from app_members where app_id = sessions.app_id and role = 'owner')`;
  await db()
    .update(sessions)
    .set({ userId: owner })
    .where(and(eq(sessions.userId, userId), sql`app_id is not null`));
}

/** Moves a visitor's memberships to their account. The higher role wins, and review links stay: nobody has left. */
export async function adoptMemberships(visitorId: string, userId: string) {
  const own = alias(previewGrants, "own");
  const taken = db()
    .select()
    .from(own)
    .where(and(eq(own.sessionId, previewGrants.sessionId), eq(own.userId, userId)));
  await db()
    .update(previewGrants)
    .set({ userId })
    .where(and(eq(previewGrants.userId, visitorId), notExists(taken)));
  forgetGrants();
  for (const { app, role } of await membershipsOf(visitorId)) {
    await join(app.id, userId, role);
    await setRole(app.id, visitorId, null);
  }
}

/** Returns the app that the user has joined, or was a member of already. */
export async function acceptInvitation(token: string, userId: string): Promise<AppRow> {
  const { id, app, role } = await requireInvitation(token);
  await noteUse(id, userId);
  if (await join(app.id, userId, role))
    await audit({ appId: app.id }, userId, "member", `joined by invitation, as ${AS_ROLE[role]}`);
  return app;
}

/** Adds a member or raises their role, and returns whether it did. It never lowers a role. */
export async function join(appId: string, userId: string, role: Role) {
  const lower = Role.options.slice(0, Role.options.indexOf(role));
  const [changed] = await db()
    .insert(appMembers)
    .values({ appId, userId, role, joinedAt: Date.now() })
    .onConflictDoUpdate({
      target: [appMembers.appId, appMembers.userId],
      set: { role },
      setWhere: inArray(appMembers.role, lower),
    })
    .returning();
  if (!changed) return false;
  forgetGrants();
  await Promise.all((await sessionIdsOfApp(appId)).map((id) => facetOf(id, "team").enforceRole(userId, role)));
  return true;
}
