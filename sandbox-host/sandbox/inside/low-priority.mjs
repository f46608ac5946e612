import { writeFileSync } from "node:fs";
import { setPriority } from "node:os";

/** Gives this process, and all that it starts, the lowest priority. */
export function lowerPriority() {
  setPriority(19);
  try {
    // Linux may share the processor between sessions first, and each sandbox is a session.
    writeFileSync("/proc/self/autogroup", "19");
  } catch {
    // This system has no such groups.
  }
}
