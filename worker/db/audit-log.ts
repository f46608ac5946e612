import { and, desc, eq, lt, sql } from "drizzle-orm";
import { isoTime } from "../lib/time.ts";
import { AUDIT_PAGE_SIZE, type AuditAction, AuditEvent } from "../protocol/api/activity.ts";
import { authorOf } from "./access.ts";
import { db } from "./client.ts";
import { apps, auditEvents, sessions, users } from "./schema.ts";

/** Stands for whoever runs this reshape, who acts from the command line and has no account. */
export const OPERATOR = "operator";

type Place = { appId: string } | { sessionId: string };

async function find(place: Place) {
  if ("sessionId" in place) {
    const columns = { appId: sessions.appId, sessionTitle: sessions.title };
    return db().select(columns).from(sessions).where(eq(sessions.id, place.sessionId)).get();
  }
  return db().select({ appId: apps.id }).from(apps).where(eq(apps.id, place.appId)).get();
}

/** Records what a user has done. A starter and a demo belong to no app, and have no log. */
export async function audit(place: Place, userId: string, action: AuditAction, text: string) {
  const found = await find(place);
  if (!found?.appId) return;
  const user = await db().select().from(users).where(eq(users.id, userId)).get();
  const { name, email = null } = user ? authorOf(user) : { name: userId === OPERATOR ? "The operator" : "Someone" };
  const id = sql`(select coalesce(max(id), 0) + 1 from audit_events where app_id = ${found.appId})`;
  await db()
    .insert(auditEvents)
    .values({ ...found, appId: found.appId, id, createdAt: Date.now(), name, email, action, text });
}

/** Returns a page of events, newest first. */
export async function auditLog(appId: string, before: number | undefined): Promise<AuditEvent[]> {
  const rows = await db()
    .select()
    .from(auditEvents)
    .where(and(eq(auditEvents.appId, appId), before === undefined ? undefined : lt(auditEvents.id, before)))
    .orderBy(desc(auditEvents.id))
    .limit(AUDIT_PAGE_SIZE);
  return rows.map((row) =>
    AuditEvent.parse({ ...row, created_at: isoTime(row.createdAt), session_title: row.sessionTitle }),
  );
}
