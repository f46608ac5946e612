import type { ElementEdit } from "../../../worker/protocol/elements.ts";
import { type Draft, NotSafe, type Project, type Undecided } from "./project.ts";

const CHANGED_ELSEWHERE = "Every other place that shares it changed too.";
const MAY_BE_ELSEWHERE = "If the app shows it in other places too, those changed with it.";

export type InPlacePlan =
  | ({ kind: "edit" } & Pick<Draft, "title" | "summary" | "writes">)
  | { kind: "changes_more"; warning: string }
  | { kind: "not_safe"; why: string }
  | ({ kind: "ambiguous" } & Undecided)
  | { kind: "unchanged" };

/** The parsers load on first use, so that the host starts without them. */
async function draftOf(project: Project, edit: ElementEdit): Promise<Draft | Undecided> {
  switch (edit.type) {
    case "edit_text":
      return (await import("./edit-text.ts")).editText(project, edit);
    case "edit_style":
      return (await import("./edit-style.ts")).editStyle(project, edit);
    case "replace_in_selection":
      return (await import("./edit-selection.ts")).replaceInSelection(project, edit);
  }
}

/** Reads the project, and writes nothing. A change that is wider than the element, or may be, says so. */
export async function planInPlace(project: Project, edit: ElementEdit): Promise<InPlacePlan> {
  try {
    const draft = await draftOf(project, edit);
    if ("request" in draft) return { kind: "ambiguous", ...draft };
    const { title, summary, writes, alsoChanges, isObserved } = draft;
    if (writes.length === 0) return { kind: "unchanged" };
    if (!alsoChanges)
      return { kind: "edit", title, summary: isObserved ? summary : `${summary} ${MAY_BE_ELSEWHERE}`, writes };
    if (edit.scope === "everywhere")
      return { kind: "edit", title: `${title}, everywhere`, summary: `${summary} ${CHANGED_ELSEWHERE}`, writes };
    return edit.scope
      ? { kind: "not_safe", why: "To change it only here, it has to be separated from the other places first." }
      : { kind: "changes_more", warning: alsoChanges };
  } catch (error) {
    if (error instanceof NotSafe) return { kind: "not_safe", why: error.message };
    throw error;
  }
}
