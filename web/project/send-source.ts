import { projectsApi } from "../lib/api/projects.ts";
import type { UploadOptions } from "../lib/http.ts";
import { blankSource, gitRequest, type Source } from "./source.ts";

export const IMPORT_FAILED = "The project could not be sent. Check your connection and try again.";

let lastSent: { sessionId: string; source: Source } | null = null;

/** Returns the id of the session that holds the import, which is a new session if this one has work. */
export async function sendSource(sessionId: string, source: Source, upload: UploadOptions, asBase = false) {
  const sending =
    source.kind === "git"
      ? projectsApi.importGit(sessionId, gitRequest(source))
      : source.kind === "zip" && source.zip && projectsApi.importZip(sessionId, source.zip, asBase, upload);
  if (!sending) return sessionId;
  const { session_id } = await sending;
  lastSent = { sessionId: session_id, source: { ...source, git: { ...source.git, token: "" }, zip: null } };
  return session_id;
}

/** A slow import may be refused after its form has closed, so a retry starts from the typed values, minus the token. */
export const lastSourceOf = (sessionId: string): Source =>
  lastSent?.sessionId === sessionId ? lastSent.source : blankSource("git");
