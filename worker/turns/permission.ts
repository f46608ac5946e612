import type { Role } from "../protocol/api/team.ts";
import type { Task } from "../protocol/host/turns.ts";

/** An editor may change the app's code. Tasks that change its settings need an owner. */
export const roleNeededFor = (task: Task | null | undefined): Role =>
  task?.type === "import" || task?.type === "set_up" ? "owner" : "editor";
