import { pino } from "pino";
import { logLevelOf } from "../worker/protocol/common/settings.ts";

/** JSON lines on stderr. Callers pass identifiers, never a user's text or a secret. */
export const log = pino(
  { level: logLevelOf(process.env), base: null, formatters: { level: (level) => ({ level }) } },
  process.stderr,
);
