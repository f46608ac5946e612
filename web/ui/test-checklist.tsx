import { Check, ChevronRight, Minus, Play, X } from "lucide-react";
import { useState } from "react";
import {
  checklistOf,
  type ShownTest,
  type ShownVerdict,
  testOutcome,
} from "../../worker/protocol/common/verdict-text.ts";
import { numbered } from "../lib/format.ts";
import { TestPlayer } from "./test-player.tsx";

const MARKS = {
  passed: <Check role="img" aria-label="Passed" className="text-good" />,
  failed: <X role="img" aria-label="Failed" className="text-bad" />,
  not_run: <Minus role="img" aria-label="Not run" />,
};

interface TestChecklistProps {
  verdict: ShownVerdict;
  pictureUrl: ((pictureId: string) => string) | undefined;
}

export function TestChecklist({ verdict, pictureUrl }: TestChecklistProps) {
  const [watched, setWatched] = useState<ShownTest>();
  const { listed, rest } = checklistOf(verdict);
  if (listed.length === 0 && !rest) return null;
  return (
    <>
      <ul aria-label="Tests" className="space-y-0.5">
        {numbered(listed).map(({ item: test, number }) => (
          <li key={number} className="flex items-start gap-1">
            <details className="group/test min-w-0 flex-1">
              <summary className="flex min-h-6 list-none gap-1 rounded py-0.5 text-ink *:[svg]:mt-0.5 *:[svg]:size-3.5">
                {MARKS[test.status]}
                <span>
                  {test.title}
                  <ChevronRight className="ml-0.5 inline size-3 text-muted group-open/test:rotate-90" />
                </span>
              </summary>
              <ol aria-label="Steps of the test" className="list-decimal pl-8.5">
                {numbered(test.steps).map(({ item: { text }, number }) => (
                  <li key={number}>{text}</li>
                ))}
              </ol>
              <p className="pb-1 pl-4.5">{testOutcome(test)}</p>
            </details>
            {pictureUrl && test.steps.some(({ picture }) => picture) && (
              <button
                type="button"
                aria-label={`Watch: ${test.title}`}
                className="link flex min-h-6 shrink-0 items-center gap-1 px-1"
                onClick={() => setWatched(test)}
              >
                <Play className="size-3" />
                Watch
              </button>
            )}
          </li>
        ))}
        {rest && (
          <li className="flex gap-1 py-0.5 *:[svg]:mt-0.5 *:[svg]:size-3.5">
            {MARKS.passed}
            {rest}
          </li>
        )}
      </ul>
      {watched && pictureUrl && (
        <TestPlayer test={watched} pictureUrl={pictureUrl} onClose={() => setWatched(undefined)} />
      )}
    </>
  );
}
