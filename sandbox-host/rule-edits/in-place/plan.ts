import type { ElementEdit } from "../../../worker/protocol/api/elements.ts";
import { type AmbiguousText, type Project, type ProposedEdit, UnsafeEditError } from "./project.ts";

const CHANGED_ELSEWHERE = "Every other place that shares it changed too.";
const MAY_BE_ELSEWHERE = "If the app shows it in other places too, those changed with it.";

export type InPlacePlan =
  | ({ kind: "edit" } & Pick<ProposedEdit, "title" | "summary" | "writes">)
  | { kind: "changes_more"; warning: string }
  | { kind: "not_safe"; why: string }
  | ({ kind: "ambiguous" } & AmbiguousText)
  | { kind: "unchanged" };

/** The parsers load on first use, so that the host starts without them. */
async function proposeEdit(project: Project, edit: ElementEdit): Promise<ProposedEdit | AmbiguousText> {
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
    const proposal = await proposeEdit(project, edit);
    if ("request" in proposal) return { kind: "ambiguous", ...proposal };
    const { title, summary, writes, reuseWarning, isObserved } = proposal;
    if (writes.length === 0) return { kind: "unchanged" };
    if (!reuseWarning)
      return { kind: "edit", title, summary: isObserved ? summary : `${summary} ${MAY_BE_ELSEWHERE}`, writes };
    if (edit.scope === "everywhere")
      return { kind: "edit", title: `${title}, everywhere`, summary: `${summary} ${CHANGED_ELSEWHERE}`, writes };
    return edit.scope
      ? { kind: "not_safe", why: "To change it only here, it has to be separated from the other places first." }
      : { kind: "changes_more", warning: reuseWarning };
  } catch (error) {
    if (error instanceof UnsafeEditError) return { kind: "not_safe", why: error.message };
    throw error;
  }
}
