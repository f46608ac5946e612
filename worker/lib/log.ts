import { env, waitUntil } from "cloudflare:workers";
import { logLevelOf } from "../protocol/common/settings.ts";

/** Fields hold only identifiers, counts and our own names, never a user's text or a secret. */
type Fields = Record<string, string | number | boolean | null | undefined>;

const line = (level: string, msg: string, fields: Fields) =>
  JSON.stringify({ level, time: Date.now(), msg, ...fields });

export function logInfo(message: string, fields: Fields) {
  if (["debug", "info"].includes(logLevelOf(env))) console.log(line("info", message, fields));
}

export function logError(message: string, error: unknown, fields: Fields = {}) {
  const cause = error instanceof Error ? rootCause(error).stack : String(error);
  console.error(line("error", message, { ...fields, cause }));
}

/** Runs a session's work without awaiting it, and logs a failure. */
export function inBackground(sessionId: string, work: Promise<unknown>) {
  waitUntil(work.catch((error) => logError("Background work failed", error, { sessionId })));
}

// Drizzle's own error quotes the query's parameters, which can hold a password hash. Its cause does not.
const rootCause = (error: Error): Error => (error.cause instanceof Error ? rootCause(error.cause) : error);
