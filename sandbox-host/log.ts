import { pino } from "pino";

/** JSON lines on stderr. Callers pass identifiers, never a user's text or a secret. */
export const log = pino(
  { level: process.env.LOG_LEVEL || "warn", base: null, formatters: { level: (level) => ({ level }) } },
  process.stderr,
);
