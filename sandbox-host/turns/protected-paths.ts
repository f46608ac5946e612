import { coveredBy } from "../../worker/protocol/common/path-rules.ts";
import type { Change } from "../source/files.ts";
import { TurnFailure } from "../turn-failure.ts";

const MAX_NAMED_FILES = 5;

export function refuseProtectedChanges(changes: Pick<Change, "path">[], protectedPaths: string[]) {
  const touched = changes.map(({ path }) => path).filter(coveredBy(protectedPaths));
  if (touched.length === 0) return;
  const more = touched.length > MAX_NAMED_FILES ? ` and ${touched.length - MAX_NAMED_FILES} more` : "";
  throw new TurnFailure("protected_path", touched.slice(0, MAX_NAMED_FILES).join(", ") + more);
}
