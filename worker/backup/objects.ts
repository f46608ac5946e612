import { takeSnapshot } from "../migrations/snapshot.ts";
import type { Kind, Tables, Unit } from "../protocol/operator/backup.ts";
import { listKeys } from "../storage/blobs.ts";
import { RetiredBlobs } from "../storage/retired-blobs.ts";
import { readRows } from "./rows.ts";

const needsOf = ({ sessions = [], app_members = [] }: Tables): Unit["needs"] => [
  ...[...sessions, ...app_members].map(({ user_id }) => ({ kind: "user" as const, id: `${user_id}`, isListed: true })),
  ...sessions.map(({ id, app_id }) => ({ kind: "app" as const, id: `${app_id ?? id}`, isListed: app_id !== null })),
];

/**
 * Returns a unit as JSON, or a 404 if it no longer exists. The object takes no other call meanwhile, so its rows and
 * files are of the same instant. A response is a stream, for which a call to an object has no limit of size.
 */
export async function backUpObject(
  ctx: DurableObjectState,
  kind: Kind,
  id: string,
  warning?: string,
): Promise<Response> {
  async function read() {
    const object = takeSnapshot(ctx.storage);
    const retired = new RetiredBlobs(ctx.storage).keys();
    const rows = await readRows({ kind, id });
    const exists = kind === "app" ? object.values.length > 0 : Object.values(rows)[0]?.length;
    if (!exists) return new Response(null, { status: 404 });
    const keys = kind === "user" ? [] : await listKeys(kind === "app" ? { appId: id } : id);
    const files = keys.filter((key) => !retired.has(key));
    return Response.json({ rows, object, files, needs: needsOf(rows), warning });
  }
  // An exception in there would reset the object, and drop its sockets.
  const [outcome] = await ctx.blockConcurrencyWhile(() => Promise.allSettled([read()]));
  if (outcome.status === "rejected") throw outcome.reason;
  return outcome.value;
}
