import { createHash, randomBytes } from "node:crypto";
import { and, eq, gt, inArray, lte, sql } from "drizzle-orm";
import { db } from "../db/client.ts";
import { apps, invitations } from "../db/schema.ts";
import { isLocalInstall, settings } from "../lib/settings.ts";
import { DAY_MS, isoTime } from "../lib/time.ts";
import { type Invitation, type InvitationLink, LOCAL_INVITATION, MAX_OPEN_INVITATIONS } from "../protocol/api/apps.ts";
import { Role } from "../protocol/api/team.ts";
import { AppError } from "../protocol/common/errors.ts";

type Row = typeof invitations.$inferSelect;

const hashOf = (token: string) => createHash("sha256").update(token).digest("hex");
const isOpen = () => gt(invitations.expiresAt, Date.now());
const isKnownTo = (userId: string) => sql`${userId} in (select value from json_each(known_to))`;
const present = ({ id, role, expiresAt }: Row): Invitation => ({ id, role, expires_at: isoTime(expiresAt) });

export async function listInvitations(appId: string): Promise<Invitation[]> {
  const where = and(eq(invitations.appId, appId), isOpen());
  return (await db().select().from(invitations).where(where).orderBy(invitations.expiresAt)).map(present);
}

export async function invite(appId: string, byUserId: string, role: Role, days: number): Promise<InvitationLink> {
  if ((await listInvitations(appId)).length >= MAX_OPEN_INVITATIONS)
    throw new AppError("conflict", `${MAX_OPEN_INVITATIONS} links are open already. Revoke one first.`);
  const token = randomBytes(24).toString("hex");
  const now = Date.now();
  const row = {
    id: crypto.randomUUID(),
    tokenHash: hashOf(token),
    appId,
    role,
    expiresAt: now + days * DAY_MS,
    knownTo: [byUserId],
  };
  await db().batch([
    db()
      .delete(invitations)
      .where(and(eq(invitations.appId, appId), lte(invitations.expiresAt, now))),
    db().insert(invitations).values(row),
  ]);
  const url = new URL(`/invite/${token}`, settings().PUBLIC_URL).href;
  return { ...present(row), url, notice: isLocalInstall() ? LOCAL_INVITATION : undefined };
}

export async function requireInvitation(token: string) {
  const found = await db()
    .select({ id: invitations.id, role: invitations.role, app: apps })
    .from(invitations)
    .innerJoin(apps, eq(apps.id, invitations.appId))
    .where(and(eq(invitations.tokenHash, hashOf(token)), isOpen()))
    .get();
  if (found) return found;
  throw new AppError(
    "not_found",
    "This invitation has expired, was revoked, or was not copied whole. Ask for a new link.",
  );
}

export async function noteUse(id: string, userId: string) {
  const knownTo = sql`json_insert(known_to, '$[#]', ${userId})`;
  await db()
    .update(invitations)
    .set({ knownTo })
    .where(and(eq(invitations.id, id), sql`not ${isKnownTo(userId)}`));
}

/** Revokes an invitation. `name` is its id or its token. */
export async function revokeInvitation(appId: string, name: string) {
  const isNamed = sql`(${invitations.id} = ${name} or ${invitations.tokenHash} = ${hashOf(name)})`;
  const [revoked] = await db()
    .delete(invitations)
    .where(and(eq(invitations.appId, appId), isNamed))
    .returning();
  if (!revoked) throw new AppError("not_found", "This app has no such invitation.");
  return revoked;
}

/** Revokes invitations that the user made or used, so that none can give back a role that they have lost. */
export async function revokeLinksKnownTo(appId: string, userId: string, role: Role | null) {
  const higher = Role.options.slice(role ? Role.options.indexOf(role) + 1 : 0);
  await db()
    .delete(invitations)
    .where(and(eq(invitations.appId, appId), inArray(invitations.role, higher), isKnownTo(userId)));
}
