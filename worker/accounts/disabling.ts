import { eq } from "drizzle-orm";
import { membershipsOf } from "../apps/access.ts";
import { enforceRole, join, listMembers } from "../apps/members.ts";
import { accessOf, authorOf, ownersOf } from "../db/access.ts";
import { audit, OPERATOR } from "../db/audit-log.ts";
import { db } from "../db/client.ts";
import { type UserRow, users } from "../db/schema.ts";
import { facetOf } from "../storage/stubs.ts";
import { revokeSignIns } from "./sign-ins.ts";

async function markDisabled(user: UserRow, disabledAt: number | null) {
  await db().update(users).set({ disabledAt }).where(eq(users.id, user.id));
  if (!user.disabledAt === !disabledAt) return;
  for (const { app } of await membershipsOf(user.id))
    await audit({ appId: app.id }, OPERATOR, "member", `${disabledAt ? "disabled" : "enabled"} ${user.email}`);
}

/**
 * Ends all that lets a person in, and keeps their work. It is safe to repeat. Returns the names of the teams' apps that
 * are left with no owner, which go to the `successor` if there is one.
 */
export async function disableUser(user: UserRow, successor: UserRow | undefined): Promise<string[]> {
  await markDisabled(user, user.disabledAt ?? Date.now());
  await revokeSignIns(user.id);
  const ownerless: string[] = [];
  const teams = new Set<string | null>();
  for (const { app } of await membershipsOf(user.id)) {
    await enforceRole(app.id, user.id, null);
    if ((await listMembers(app.id)).some(({ is_disabled }) => !is_disabled)) teams.add(app.id);
    if ((await ownersOf(app.id)).length > 0 || !(teams.has(app.id) || successor)) continue;
    ownerless.push(app.name);
    if (successor && (await join(app.id, successor.id, "owner")))
      await audit({ appId: app.id }, OPERATOR, "member", `made ${successor.email} an owner`);
  }
  for (const { session } of await accessOf(user.id)) {
    const team = facetOf(session.id, "team");
    await team.enforceRole(user.id, null);
    await team.replaceReviewLink(authorOf(user).name, user.disabledAt ?? undefined);
    // What a team has published is the team's, and stays.
    if (!teams.has(session.appId)) await facetOf(session.id, "sites").unpublish(OPERATOR, { keepAddress: true });
  }
  return ownerless;
}

export const enableUser = (user: UserRow) => markDisabled(user, null);
