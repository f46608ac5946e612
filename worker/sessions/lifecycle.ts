import { eq } from "drizzle-orm";
import { db } from "../db/client.ts";
import { previewGrants, type SessionRow, sessions } from "../db/schema.ts";
import { deleteSessionBlobs } from "../host/blobs.ts";
import { newPreviewLabel } from "../preview/addresses.ts";
import type { Template } from "../protocol/sessions.ts";
import { sessionObject } from "./queries.ts";

type NewSession = Pick<SessionRow, "userId" | "title" | "description" | "demoId">;

export async function createSession(details: NewSession, template: Template): Promise<SessionRow> {
  const now = Date.now();
  const session = { id: crypto.randomUUID(), createdAt: now, updatedAt: now, ...details };
  const previewLabel = newPreviewLabel();
  // The object comes first, so that no listed session is ever without one.
  await sessionObject(session.id).create({ id: session.id, template, previewLabel });
  await db().batch([
    db().insert(sessions).values(session),
    db().insert(previewGrants).values({ label: previewLabel, sessionId: session.id }),
  ]);
  await sessionObject(session.id).controlServer("start");
  return session;
}

/** The index row goes last, so that a deletion that fails halfway can be run again. */
export async function deleteSession(sessionId: string) {
  await sessionObject(sessionId).destroy();
  await deleteSessionBlobs(sessionId);
  await db().delete(sessions).where(eq(sessions.id, sessionId));
}
