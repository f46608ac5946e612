import { and, eq, ne } from "drizzle-orm";
import { db } from "../db/client.ts";
import { restoringBackupId } from "../db/installation.ts";
import { type UserRow, users } from "../db/schema.ts";
import { isoTime } from "../lib/time.ts";
import { DEMO_DOMAIN, isDemoEmail, type User } from "../protocol/api/accounts.ts";
import { AppError } from "../protocol/common/errors.ts";
import { accountObject } from "../storage/stubs.ts";

export type Identity = Pick<
  typeof users.$inferInsert,
  "email" | "passwordHash" | "fullName" | "userType" | "oidcSubject"
>;

export const findUser = (id: string) => db().select().from(users).where(eq(users.id, id)).get();
export const findUserByEmail = (email: string) => db().select().from(users).where(eq(users.email, email)).get();

function explainTakenEmail(error: unknown): never {
  const cause = error instanceof Error ? `${error.cause ?? error}` : "";
  if (!cause.includes("UNIQUE constraint failed: users.email")) throw error;
  throw new AppError("email_taken", "An account with this email already exists. Sign in instead.");
}

/** A demo account has no password to return with, so it gives up a wanted email address and keeps its work. */
async function releaseAddress(email: Identity["email"], forUserId: string) {
  if (!email || isDemoEmail(email)) return;
  await db()
    .update(users)
    .set({ email: `demo-${crypto.randomUUID()}@${DEMO_DOMAIN}` })
    .where(and(eq(users.email, email), eq(users.userType, "demo"), ne(users.id, forUserId)));
}

/** An account that is missing now may be on its way. */
export async function refuseDuringRestore() {
  if (await restoringBackupId())
    throw new AppError("conflict", "This reshape is being restored from a backup. Try again when that has finished.");
}

export async function createUser(identity: Identity): Promise<UserRow> {
  const id = crypto.randomUUID();
  const now = Date.now();
  await refuseDuringRestore();
  await releaseAddress(identity.email, id);
  const user = await db()
    .insert(users)
    .values({ id, createdAt: now, lastSeenAt: now, ...identity })
    .returning()
    .get()
    .catch(explainTakenEmail);
  if (user.userType !== "connected") await accountObject(user.id).watchExpiry(user.id);
  return user;
}

export async function updateUser(id: string, identity: Partial<Identity>) {
  await releaseAddress(identity.email, id);
  await db().update(users).set(identity).where(eq(users.id, id)).catch(explainTakenEmail);
}

export const presentUser = (user: UserRow): User => ({
  id: user.id,
  email: user.email,
  full_name: user.fullName,
  user_type: user.userType,
  has_password: user.passwordHash !== null,
  created_at: isoTime(user.createdAt),
});
