import { and, eq, isNotNull, or } from "drizzle-orm";
import { isoTime } from "../lib/time.ts";
import { DEFAULT_SESSION_TITLE, NEW_CHANGE_TITLE, type Session } from "../protocol/api/sessions.ts";
import type { Role } from "../protocol/api/team.ts";
import { AppError } from "../protocol/common/errors.ts";
import { MAX_TITLE_CHARS } from "../protocol/common/limits.ts";
import { db } from "./client.ts";
import { type SessionRow, sessions, users } from "./schema.ts";

export const sessionNotFound = () => new AppError("session_not_found", "Session not found.");

export const sessionIdsOfApp = async (appId: string) =>
  (await db().select({ id: sessions.id }).from(sessions).where(eq(sessions.appId, appId))).map(({ id }) => id);

export const isListed = async (sessionId: string) => (await db().$count(sessions, eq(sessions.id, sessionId))) > 0;

export async function requireMaker(sessionId: string) {
  const found = await db()
    .select({ maker: users, session: sessions })
    .from(sessions)
    .innerJoin(users, eq(users.id, sessions.userId))
    .where(eq(sessions.id, sessionId))
    .get();
  if (!found) throw sessionNotFound();
  return found;
}

export async function updateSession(id: string, changes: Partial<Pick<SessionRow, "title" | "description">> = {}) {
  const [session] = await db()
    .update(sessions)
    .set({ ...changes, updatedAt: Date.now() })
    .where(eq(sessions.id, id))
    .returning();
  return session;
}

/** Names an app's session that still has a default title after its first change. */
export async function nameIfUnnamed(id: string, title: string) {
  const isOfApp = and(eq(sessions.title, DEFAULT_SESSION_TITLE), isNotNull(sessions.appId));
  const isUnnamed = and(eq(sessions.id, id), or(eq(sessions.title, NEW_CHANGE_TITLE), isOfApp));
  await db()
    .update(sessions)
    .set({ title: title.slice(0, MAX_TITLE_CHARS).toWellFormed() })
    .where(isUnnamed);
}

export const presentSession = (session: SessionRow, role: Role): Session => ({
  id: session.id,
  title: session.title,
  description: session.description,
  demo_id: session.demoId,
  app_id: session.appId,
  role,
  created_by: session.userId,
  created_at: isoTime(session.createdAt),
  updated_at: isoTime(session.updatedAt),
});
