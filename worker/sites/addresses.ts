import { randomBytes } from "node:crypto";
import { eq, inArray } from "drizzle-orm";
import { db } from "../db/client.ts";
import { sites } from "../db/schema.ts";
import { FileChoices } from "../protocol/api/sites.ts";

/** A "site" is served unchanged. A "copy" or "offer" is shown in our frames, and gets the bridge script. */
export const newSiteLabel = (kind: "site" | "copy" | "offer") => `${kind}-${randomBytes(16).toString("hex")}`;
export const isSiteLabel = (label: string) => /^(site|copy|offer)-/.test(label);
export const isCopyLabel = (label: string) => !label.startsWith("site-");

/** The folder is under the session's own prefix, so that deleting the session deletes these files too. */
export const offerFolder = (sessionId: string) => `${sessionId}/offer`;

export async function findSite(label: string) {
  const site = await db().select().from(sites).where(eq(sites.label, label)).get();
  if (!site || Date.now() >= (site.expiresAt ?? Infinity)) return undefined;
  const folder = label.startsWith("offer-") ? offerFolder(site.sessionId) : site.sessionId;
  return { folder, indexId: site.indexId, choices: FileChoices.parse(site.choices ?? {}) };
}

export async function pointSite(site: typeof sites.$inferInsert) {
  await db().insert(sites).values(site).onConflictDoUpdate({ target: sites.label, set: site });
}

export async function closeSites(...labels: (string | undefined)[]) {
  const known = labels.filter((label) => label !== undefined);
  if (known.length > 0) await db().delete(sites).where(inArray(sites.label, known));
}
