import { eq, inArray, sql } from "drizzle-orm";
import PQueue from "p-queue";
import { accessOf } from "../db/access.ts";
import { db } from "../db/client.ts";
import { sessions, sessionsToMigrate } from "../db/schema.ts";
import { logError } from "../lib/log.ts";
import { facetOf } from "../storage/stubs.ts";

const PARALLEL_MIGRATIONS = 4;
const SESSIONS_PER_CALL = 20;

/** Only an upgrade fills the table, and that starts new isolates. */
let isDone = false;

/** Wakes a user's sessions of an earlier release, since migrating one may add sessions and apps to their lists. */
export async function migrateSessionsOf(userId: string) {
  isDone ||= !(await db().select().from(sessionsToMigrate).limit(1).get());
  if (isDone) return;
  const due = await accessOf(userId, inArray(sessions.id, db().select().from(sessionsToMigrate)));
  await migrateEach(due.map(({ session }) => session.id));
}

/** Wakes some of anyone's, and returns how many of them are now migrated. */
export async function migrateSomeSessions(): Promise<number> {
  const due = await db().select().from(sessionsToMigrate).orderBy(sql`random()`).limit(SESSIONS_PER_CALL);
  return (await migrateEach(due.map(({ sessionId }) => sessionId))).filter(Boolean).length;
}

function migrateEach(ids: string[]) {
  return new PQueue({ concurrency: PARALLEL_MIGRATIONS }).addAll(
    ids.map((id) => async () => {
      try {
        // An object migrates before it answers anything.
        await facetOf(id, "app").id();
        await db().delete(sessionsToMigrate).where(eq(sessionsToMigrate.sessionId, id));
        return true;
      } catch (error) {
        logError("Could not migrate a session", error, { sessionId: id });
        return false;
      }
    }),
  );
}
