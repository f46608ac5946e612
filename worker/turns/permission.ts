import type { Role } from "../protocol/team.ts";
import type { Task } from "../protocol/turns.ts";

/** An editor changes the app's code. What changes its settings is for owners. */
export const roleNeededFor = (task: Task | null | undefined): Role =>
  task?.type === "import" || task?.type === "set_up" ? "owner" : "editor";
