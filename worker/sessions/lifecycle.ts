import { eq } from "drizzle-orm";
import PQueue from "p-queue";
import { db } from "../db/client.ts";
import { forgetGrants } from "../db/preview-grants.ts";
import { type SessionRow, sessions } from "../db/schema.ts";
import { logError } from "../lib/log.ts";
import type { Template } from "../protocol/api/sessions.ts";
import type { Actor } from "../protocol/api/team.ts";
import { MAX_TITLE_CHARS } from "../protocol/common/limits.ts";
import type { BlobRef } from "../protocol/host/checkpoints.ts";
import type { AppCopy } from "../storage/app-values.ts";
import { type BlobOwner, copyBlob, deleteAllBlobs } from "../storage/blobs.ts";
import type { SessionContents } from "../storage/session-values.ts";
import { appObject, facetOf, sessionObject } from "../storage/stubs.ts";
import { checkpointsOf } from "../storage/version-history.ts";

/** Each copy holds a read and a write open, and a Worker may have only six connections. */
const PARALLEL_COPIES = 3;

export type NewSession = Pick<SessionRow, "userId" | "title" | "description" | "demoId"> & {
  appId?: string | undefined;
};

/** The new session has its own copy of every file, so that it and its origin can each be deleted. */
type Origin = { from: BlobOwner; blobs: BlobRef[]; contents: SessionContents; app?: AppCopy | undefined };

/** The object is created first, so every listed session has one. It deletes itself if this request dies. */
export async function createSession(details: NewSession, template: Template, origin?: Origin) {
  const id = crypto.randomUUID();
  const now = Date.now();
  const session: SessionRow = { ...details, id, appId: details.appId ?? null, createdAt: now, updatedAt: now };
  try {
    await sessionObject(id).create({ id, template }, session.appId ?? id, origin?.contents);
    if (!session.appId) await appObject(id).create(id, origin?.app);
    if (origin) await copyBlobs(origin, id);
    if (session.appId && origin?.contents.data) await copyBlob({ appId: session.appId }, id, origin.contents.data.file);
    await db().insert(sessions).values(session);
    await sessionObject(id).listed();
    return session;
  } catch (error) {
    // The blobs are deleted first, so that the object's alarm is still there if this fails too.
    await deleteAllBlobs(id)
      .then(() => deleteSession(id))
      .catch((cause) => logError("Could not remove a half-made session", cause, { sessionId: id }));
    throw error;
  }
}

async function copyBlobs({ from, blobs }: Origin, toId: string) {
  const copying = new PQueue({ concurrency: PARALLEL_COPIES });
  try {
    await copying.addAll(blobs.map((blob) => () => copyBlob(from, toId, blob)));
  } finally {
    // After a failure, a copy that is still running would otherwise finish after the clean-up.
    copying.clear();
    await copying.onIdle();
  }
}

export async function forkSession({ id, title, description, demoId }: SessionRow, versionId: number, actor: Actor) {
  // The copy must know what is merged, or it would send that again.
  await facetOf(id, "exports").watchPull(actor.id, "now");
  const { template, versions, tests, appId, app } = await facetOf(id, "versions").copyUpTo(versionId);
  // The versions of another direction share one bundle.
  const blobs = [...new Map(versions.flatMap(checkpointsOf).map(({ bundle }) => [bundle.id, bundle])).values()];
  const suffix = ` (from version ${versionId})`;
  const forkTitle = title.slice(0, MAX_TITLE_CHARS - suffix.length).toWellFormed() + suffix;
  const details = { userId: actor.id, title: forkTitle, description, demoId, appId };
  // The test users' accounts are in the app's starting data.
  const starting = appId ? await appObject(appId).startingData() : undefined;
  const commit = versions.findLast(({ set_aside }) => !set_aside)?.checkpoint.commit;
  const data = starting && commit ? { ...starting, commit } : undefined;
  return createSession(details, template, { from: id, blobs, contents: { versions, tests, data }, app });
}

/** The index row is deleted last, so that a deletion that fails halfway can be run again. */
export async function deleteSession(sessionId: string) {
  await sessionObject(sessionId).destroy();
  await deleteAllBlobs(sessionId);
  await db().delete(sessions).where(eq(sessions.id, sessionId));
  forgetGrants();
}
