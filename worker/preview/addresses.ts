import { randomBytes } from "node:crypto";
import { eq } from "drizzle-orm";
import { db } from "../db/client.ts";
import { previewGrants } from "../db/schema.ts";
import { settings } from "../settings.ts";

/** Under `npm run dev`, Cloudflare's Vite plugin lets hot-reload sockets through only for labels of this shape. */
export const newPreviewLabel = () => `5173-${randomBytes(4).toString("hex")}-${randomBytes(16).toString("hex")}`;

export function previewOrigin(label: string): string {
  const { PUBLIC_URL, PREVIEW_DOMAIN } = settings();
  const { protocol, port } = new URL(PUBLIC_URL);
  return `${protocol}//${label}.${PREVIEW_DOMAIN}${port && `:${port}`}`;
}

/** Undefined for a host name that is not under the preview domain. */
export function previewLabelOf(hostname: string): string | undefined {
  const suffix = `.${settings().PREVIEW_DOMAIN}`;
  return hostname.endsWith(suffix) ? hostname.slice(0, -suffix.length) : undefined;
}

/** Covers the hundreds of requests of one page. Another isolate hears of a deleted session this much later. */
const REMEMBER_MS = 5_000;

type Grant = typeof previewGrants.$inferSelect;

const recent = { grants: new Map<string, Grant>(), until: 0 };

export const forgetGrants = () => recent.grants.clear();

/** A review link is looked up every time, since revoking it must work at once. */
export async function findGrant(label: string): Promise<Grant | undefined> {
  if (Date.now() > recent.until) {
    forgetGrants();
    recent.until = Date.now() + REMEMBER_MS;
  }
  const grant =
    recent.grants.get(label) ?? (await db().select().from(previewGrants).where(eq(previewGrants.label, label)).get());
  if (grant?.reviewToken === null) recent.grants.set(label, grant);
  return grant;
}
