import { eq } from "drizzle-orm";
import { db } from "./client.ts";
import { installation } from "./schema.ts";

/** Returns the id that identifies this installation to OpenAI's sign-in. */
export async function agentHostId(): Promise<string> {
  const fresh = { name: "chatgpt-host-id", value: `urn:uuid:${crypto.randomUUID()}` };
  const [, [stored]] = await db().batch([
    db().insert(installation).values(fresh).onConflictDoNothing(),
    db().select().from(installation).where(eq(installation.name, fresh.name)),
  ]);
  return (stored ?? fresh).value;
}

const RESTORING = "restoring";

/** Returns the id of the backup whose restore has begun and not ended. */
export const restoringBackupId = async () =>
  (await db().select().from(installation).where(eq(installation.name, RESTORING)).get())?.value;

export async function markRestoring(backupId: string | undefined) {
  if (backupId) await db().insert(installation).values({ name: RESTORING, value: backupId });
  else await db().delete(installation).where(eq(installation.name, RESTORING));
}
