import { Dot } from "lucide-react";
import type { Snapshot } from "valtio";
import type { TurnResult } from "../../worker/protocol/api/messages.ts";
import { countOf, numbered } from "../lib/format.ts";
import { Folded } from "../ui/folded.tsx";

/** If `last` is given, only that many of the last steps are shown. */
export function StepList({ steps, last = steps.length }: { steps: readonly string[]; last?: number }) {
  return (
    <ol aria-label="Steps" className="text-xs/5 text-muted">
      {numbered(steps)
        .slice(-last)
        .map(({ item: text, number }) => (
          <li key={number} className="flex gap-1.5 wrap-anywhere">
            <Dot className="mt-1 size-3" strokeWidth={6} />
            {text}
          </li>
        ))}
    </ol>
  );
}

/** Shows what Codex did in a turn, and the tokens that it used. */
export function TurnDetails({ result: { steps, usage } }: { result: Snapshot<TurnResult> }) {
  if (!steps && !usage) return null;
  const count = (tokens: number) => tokens.toLocaleString();
  return (
    <Folded title={steps ? `Details · ${countOf(steps.length, "step")}` : "Details"}>
      {steps && <StepList steps={steps} />}
      {usage && (
        <p className="wrap-anywhere">
          {usage.effort === "quick" ? "Quick" : "Thorough"}
          {usage.model && `, with ${usage.model}`}. Tokens: {count(usage.input_tokens)} in ({count(usage.cached_tokens)}{" "}
          cached), {count(usage.output_tokens)} out.
        </p>
      )}
    </Folded>
  );
}
