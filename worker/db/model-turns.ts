import { and, count, eq, gt, lte, min, sql } from "drizzle-orm";
import { settings } from "../lib/settings.ts";
import { DAY_MS, isoTime } from "../lib/time.ts";
import type { MessageLimitStatus } from "../protocol/api/accounts.ts";
import type { AccessDenial, Payer } from "../protocol/host/model-access.ts";
import { db } from "./client.ts";
import { modelTurns, type UserRow } from "./schema.ts";

/** A limit of zero means unlimited. */
function dailyLimit({ userType }: UserRow): number {
  const { MESSAGE_LIMIT_GUEST: guest, MESSAGE_LIMIT_DEMO: demo, MESSAGE_LIMIT_FULL: connected } = settings();
  return { guest, demo, connected }[userType];
}

export async function limitStatus(user: UserRow): Promise<MessageLimitStatus> {
  const usage = await db()
    .select({ used: count(), oldest: min(modelTurns.createdAt) })
    .from(modelTurns)
    .where(and(eq(modelTurns.userId, user.id), gt(modelTurns.createdAt, Date.now() - DAY_MS)))
    .get();
  const used = usage?.used ?? 0;
  const limit = dailyLimit(user) || null;
  return {
    limit,
    used,
    remaining: limit && Math.max(0, limit - used),
    resets_at: usage?.oldest ? isoTime(usage.oldest + DAY_MS) : null,
  };
}

/**
 * Counts a turn once, however often it asks, or returns the limit that forbids it. The check and the insert are one
 * statement, so concurrent turns from many sessions cannot exceed a limit.
 */
export async function reserveTurn(user: UserRow, turnId: string, payer: Payer): Promise<AccessDenial | undefined> {
  const now = Date.now();
  const limit = dailyLimit(user);
  const total = payer === "demo_key" ? settings().MESSAGE_LIMIT_DEMO_TOTAL : 0;
  const usedByUser = db().$count(modelTurns, eq(modelTurns.userId, user.id));
  const usedOfDemoKey = db().$count(modelTurns, eq(modelTurns.payer, "demo_key"));
  const [, , [reserved]] = await db().batch([
    db()
      .delete(modelTurns)
      .where(lte(modelTurns.createdAt, now - DAY_MS)),
    db()
      .insert(modelTurns)
      .select(
        sql`select ${turnId}, ${user.id}, ${payer}, ${now}
            where (${limit} = 0 or ${usedByUser} < ${limit}) and (${total} = 0 or ${usedOfDemoKey} < ${total})`,
      )
      .onConflictDoNothing(),
    db().select().from(modelTurns).where(eq(modelTurns.turnId, turnId)),
  ]);
  // A turn whose credential was removed halfway does not fall back to the next payer.
  if (reserved) return reserved.payer === payer ? undefined : "no_credential";
  return (await limitStatus(user)).remaining === 0 ? "message_limit" : "demo_budget";
}

/** Refunds a turn for which the model gave no output. */
export async function releaseTurn(turnId: string) {
  await db().delete(modelTurns).where(eq(modelTurns.turnId, turnId));
}

export async function resetTurnCount(userId: string) {
  await db().update(modelTurns).set({ userId: null }).where(eq(modelTurns.userId, userId));
}
