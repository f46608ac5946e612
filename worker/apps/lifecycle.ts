import { eq } from "drizzle-orm";
import * as z from "zod";
import { audit } from "../db/audit-log.ts";
import { db } from "../db/client.ts";
import { type AppRow, apps } from "../db/schema.ts";
import { sessionIdsOfApp } from "../db/sessions.ts";
import { callHost } from "../host/client.ts";
import { logError } from "../lib/log.ts";
import { AppError } from "../protocol/common/errors.ts";
import { createSession, deleteSession, type NewSession } from "../sessions/lifecycle.ts";
import { appObject, facetOf } from "../storage/stubs.ts";
import { askForHead } from "./repository.ts";

/** Starts a session from the repository's latest commit, or from the app's base. */
export async function newChange(appId: string, details: Pick<NewSession, "userId" | "title" | "description">) {
  const { source, base, startingData } = await appObject(appId).summary();
  const { url, branch } = source;
  const { commit } = base.checkpoint;
  const head = url ? await askForHead(appId, { url, branch }, details.userId).catch((error: unknown) => error) : null;
  // If no host answered, the session's own host looks up the latest commit when it opens the session.
  const whyNotLatest = head instanceof AppError && head.code === "conflict" ? head.message : undefined;
  const upstream = url && !whyNotLatest && head !== null && head !== commit ? { url, branch, base: commit } : undefined;
  return createSession({ ...details, appId, demoId: null }, "react-starter", {
    from: { appId },
    blobs: [base.checkpoint.bundle],
    contents: {
      start: { checkpoint: base.checkpoint, upstream, source, whyNotLatest },
      data: startingData && { ...startingData, commit },
    },
  });
}

/** The index row is deleted last, so that a deletion that fails halfway can be run again. */
export async function deleteApp(appId: string) {
  for (const id of await sessionIdsOfApp(appId)) await deleteSession(id);
  await appObject(appId).erase();
  await callHost({ method: "DELETE", path: "/packages", input: appId }, z.unknown()).catch((error) =>
    logError("Could not erase an app's packages on a host", error, { appId }),
  );
  await db().delete(apps).where(eq(apps.id, appId));
}

export async function updateApp(app: AppRow, userId: string, changes: Pick<AppRow, "name" | "monthlyTokenCap">) {
  const { name, monthlyTokenCap: cap } = changes;
  const log = (text: string) => audit({ appId: app.id }, userId, "setting", text);
  await db().update(apps).set(changes).where(eq(apps.id, app.id));
  if (name !== app.name) await log(`renamed the app from “${app.name}” to “${name}”`);
  if (cap !== app.monthlyTokenCap)
    await log(cap === null ? "removed the key's cap" : `capped the key at ${cap.toLocaleString("en")} tokens a month`);
}

export async function announceChange(appId: string) {
  await Promise.allSettled((await sessionIdsOfApp(appId)).map((id) => facetOf(id, "team").announceChange()));
}
