import type { Role } from "../protocol/team.ts";
import type { Task } from "../protocol/turns.ts";
import type { VersionHistory } from "../storage/version-history.ts";

/** An editor changes the app's code. What changes its settings, or goes to another project's, is for owners. */
export function roleNeededFor(
  task: Task | null | undefined,
  history: Pick<VersionHistory, "project" | "projectAfter">,
): Role {
  if (task?.type === "import" || task?.type === "set_up") return "owner";
  if (task?.type !== "restore" && task?.type !== "undo") return "editor";
  return history.projectAfter({ made_by: task.type, target: task.versionId }) === history.project()
    ? "editor"
    : "owner";
}
