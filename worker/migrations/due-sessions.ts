import { eq, inArray } from "drizzle-orm";
import PQueue from "p-queue";
import { accessOf } from "../db/access.ts";
import { db } from "../db/client.ts";
import { sessions, sessionsToMigrate } from "../db/schema.ts";
import { logError } from "../lib/log.ts";
import { facetOf } from "../storage/stubs.ts";

const PARALLEL_MIGRATIONS = 4;

/** Only an upgrade fills the table, and that starts new isolates. */
let isDone = false;

/** Wakes a user's sessions of an earlier release, since migrating one may add sessions and apps to their lists. */
export async function migrateSessionsOf(userId: string) {
  isDone ||= !(await db().select().from(sessionsToMigrate).limit(1).get());
  if (isDone) return;
  const due = await accessOf(userId, inArray(sessions.id, db().select().from(sessionsToMigrate)));
  await new PQueue({ concurrency: PARALLEL_MIGRATIONS }).addAll(
    due.map(({ session: { id } }) => async () => {
      try {
        // An object migrates before it answers anything.
        await facetOf(id, "app").id();
        await db().delete(sessionsToMigrate).where(eq(sessionsToMigrate.sessionId, id));
      } catch (error) {
        logError("Could not migrate a session", error, { sessionId: id });
      }
    }),
  );
}
