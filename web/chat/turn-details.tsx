import { Check, ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import type { Snapshot } from "valtio";
import type { TurnResult } from "../../worker/protocol/api/messages.ts";
import { countOf } from "../lib/format.ts";

export function Folded({ title, children }: { title: string; children: ReactNode }) {
  return (
    <details className="group max-w-full text-[11px]/5 text-muted open:basis-full">
      <summary className="flex min-h-6 w-fit list-none items-center gap-1 rounded">
        <ChevronRight className="size-3.5 group-open:rotate-90" />
        {title}
      </summary>
      <div className="flex flex-col gap-1 pl-4.5">{children}</div>
    </details>
  );
}

/** If `last` is given, only that many of the last steps are shown. */
export function StepList({ steps, last = steps.length }: { steps: readonly string[]; last?: number }) {
  const numbered = steps.map((text, number) => ({ text, number }));
  return (
    <ol aria-label="Steps" className="text-xs/5 text-muted">
      {numbered.slice(-last).map(({ text, number }) => (
        <li key={number} className="flex gap-1.5 wrap-anywhere">
          <Check className="mt-1 size-3" />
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
