import { and, countDistinct, desc, eq, gt, sql } from "drizzle-orm";
import { isoTime } from "../lib/time.ts";
import { type MemberUsage, MONTHS_OF_USAGE } from "../protocol/api/activity.ts";
import { type Payer, type Tokens, uncachedTokens } from "../protocol/host/model-access.ts";
import { authorOf } from "./access.ts";
import { db } from "./client.ts";
import { apps, tokenUsage, users } from "./schema.ts";

export type TurnRun = { turnId: string; runId: string };

function monthsAgo(months: number): string {
  const now = new Date();
  return isoTime(Date.UTC(now.getUTCFullYear(), now.getUTCMonth() - months)).slice(0, 7);
}

const isRun = ({ turnId, runId }: TurnRun) => and(eq(tokenUsage.turnId, turnId), eq(tokenUsage.runId, runId));
const totalOf = (value: unknown) => sql`coalesce(sum(${value}), 0)`.mapWith(Number);
const paidByApp = sql`iif(${tokenUsage.payer} = 'app_key', ${tokenUsage.tokens}, 0)`;

export async function beginUsage(run: TurnRun, payment: { appId: string; userId: string; payer: Payer }) {
  const row = { ...run, ...payment, month: monthsAgo(0), tokens: 0, cachedTokens: 0 };
  await db().insert(tokenUsage).values(row).onConflictDoNothing();
}

/** Takes what a run has used so far. Reports may be repeated, or overtake each other. */
export async function noteUsage(run: TurnRun, used: Tokens) {
  const tokens = sql`max(${tokenUsage.tokens}, ${uncachedTokens(used)})`;
  const cachedTokens = sql`max(${tokenUsage.cachedTokens}, ${used.cached_tokens})`;
  await db().update(tokenUsage).set({ tokens, cachedTokens }).where(isRun(run));
}

/** Forgets a turn for which the model gave no output. */
export async function dropUsage(turnId: string) {
  await db()
    .delete(tokenUsage)
    .where(and(eq(tokenUsage.turnId, turnId), eq(tokenUsage.tokens, 0)));
}

export async function hasReachedCap(appId: string): Promise<boolean> {
  const found = await db()
    .select({ cap: apps.monthlyTokenCap, spent: totalOf(paidByApp) })
    .from(apps)
    .leftJoin(tokenUsage, and(eq(tokenUsage.appId, apps.id), eq(tokenUsage.month, monthsAgo(0))))
    .where(eq(apps.id, appId))
    .get();
  return typeof found?.cap === "number" && found.spent >= found.cap;
}

/** Lists the newest month first, and within it whoever used most. */
export async function usageOf(appId: string): Promise<MemberUsage[]> {
  const tokens = totalOf(tokenUsage.tokens);
  const rows = await db()
    .select({
      user: users,
      month: tokenUsage.month,
      user_id: tokenUsage.userId,
      turns: countDistinct(tokenUsage.turnId),
      tokens,
      cached_tokens: totalOf(tokenUsage.cachedTokens),
      app_key_tokens: totalOf(paidByApp),
    })
    .from(tokenUsage)
    .leftJoin(users, eq(users.id, tokenUsage.userId))
    .where(and(eq(tokenUsage.appId, appId), gt(tokenUsage.month, monthsAgo(MONTHS_OF_USAGE))))
    .groupBy(tokenUsage.month, tokenUsage.userId)
    .orderBy(desc(tokenUsage.month), desc(tokens));
  return rows.map(({ user, ...row }) => ({ ...row, name: user ? authorOf(user).name : "A deleted account" }));
}
