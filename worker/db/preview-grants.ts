import { eq } from "drizzle-orm";
import type { SignedRequest } from "../protocol/host/calls.ts";
import { accessTo } from "./access.ts";
import { db } from "./client.ts";
import { previewGrants } from "./schema.ts";

/** The cache covers one page load's requests. The host refuses a revoked address that an isolate still caches. */
const REMEMBER_MS = 5_000;

type Grant = {
  sessionId: string;
  /** The app's id is set only for a member's grant. */
  appId?: string | null;
  ticket: Pick<SignedRequest, "reviewGrant" | "memberGrant" | "visitor" | "isViewer">;
};

const recent = { grants: new Map<string, Grant>(), until: 0 };

export const forgetGrants = () => recent.grants.clear();

async function lookUp(label: string): Promise<Grant | undefined> {
  const row = await db().select().from(previewGrants).where(eq(previewGrants.label, label)).get();
  if (!row) return undefined;
  const { sessionId, userId, reviewToken } = row;
  if (reviewToken) return { sessionId, ticket: { reviewGrant: label } };
  const access = userId && (await accessTo(userId, sessionId));
  if (!access) return undefined;
  const ticket = { memberGrant: label, visitor: userId, isViewer: access.role === "viewer" };
  return { sessionId, appId: access.session.appId, ticket };
}

/** A review link is never cached, since revoking it must work at once. */
export async function findGrant(label: string): Promise<Grant | undefined> {
  if (Date.now() > recent.until) {
    forgetGrants();
    recent.until = Date.now() + REMEMBER_MS;
  }
  const grant = recent.grants.get(label) ?? (await lookUp(label));
  if (grant?.ticket.memberGrant) recent.grants.set(label, grant);
  return grant;
}

export const findReviewLink = (token: string) =>
  db()
    .select({ label: previewGrants.label, sessionId: previewGrants.sessionId })
    .from(previewGrants)
    .where(eq(previewGrants.reviewToken, token))
    .get();
