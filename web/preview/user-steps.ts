import type { Step } from "../../worker/protocol/page/views.ts";

/** A page reports each key that is typed, so a field's latest text takes the place of its earlier one. */
export function withStep<Entry extends { step: Step }>(entries: Entry[], entry: Entry): Entry[] {
  const { step } = entry;
  const last = entries.at(-1)?.step;
  const isSameField =
    step.action === "fill" && last?.target.position === step.target.position && last.path === step.path;
  return [...(isSameField && last.action !== "press" ? entries.slice(0, -1) : entries), entry];
}
