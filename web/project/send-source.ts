import { projectsApi } from "../lib/api/projects.ts";
import type { UploadOptions } from "../lib/http.ts";
import { blankSource, gitRequest, type Source } from "./source.ts";

export const IMPORT_FAILED = "The project could not be sent. Check your connection and try again.";

let lastSent: { sessionId: string; source: Source } | null = null;

export async function sendSource(sessionId: string, source: Source, upload: UploadOptions) {
  if (source.kind === "git") await projectsApi.importGit(sessionId, gitRequest(source));
  else if (source.kind === "zip" && source.zip) await projectsApi.importZip(sessionId, source.zip, upload);
  else return;
  lastSent = { sessionId, source: { ...source, git: { ...source.git, token: "" }, zip: null } };
}

/** A slow import is refused after its form has closed. Trying again starts from what was typed, less the token. */
export const lastSourceOf = (sessionId: string): Source =>
  lastSent?.sessionId === sessionId ? lastSent.source : blankSource("git");
