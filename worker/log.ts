/** One JSON object a line. Callers pass identifiers, never a user's text or a secret. */
export function logError(message: string, error: unknown, fields: Record<string, string | undefined> = {}) {
  const cause = error instanceof Error ? rootCause(error).stack : String(error);
  console.error(JSON.stringify({ level: "error", time: Date.now(), msg: message, ...fields, cause }));
}

// Drizzle's own error quotes the query's parameters, which can hold a password hash. Its cause does not.
const rootCause = (error: Error): Error => (error.cause instanceof Error ? rootCause(error.cause) : error);
