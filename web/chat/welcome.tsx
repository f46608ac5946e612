import { useQuery } from "@tanstack/react-query";
import { ChevronDown } from "lucide-react";
import { demosApi } from "../lib/api/demos.ts";
import { Avatar } from "./avatar.tsx";

export function Welcome({ demoId, isFresh }: { demoId: string | null; isFresh: boolean }) {
  return (
    <>
      <div className="flex gap-2.5">
        <Avatar />
        <p className="leading-5.5">
          Welcome! Tell me what you would like to be different in this app, and watch it change in the preview.
        </p>
      </div>
      {demoId && <QuickStartGuide demoId={demoId} open={isFresh} />}
    </>
  );
}

function QuickStartGuide({ demoId, open }: { demoId: string; open: boolean }) {
  const { data: guide } = useQuery({ queryKey: ["quick-start", demoId], queryFn: () => demosApi.quickStart(demoId) });
  if (!guide) return null;
  return (
    <details open={open} className="group rounded-xl border bg-canvas text-[13px]/5">
      <summary className="flex list-none items-center justify-between rounded-xl px-3 py-2.5 font-medium">
        {guide.title}
        <ChevronDown className="text-muted group-open:rotate-180" />
      </summary>
      <ol className="space-y-2.5 px-3 pb-3">
        {guide.steps.map(({ title, description }, index) => (
          <li key={title} className="flex gap-2.5">
            <span className="grid size-5 shrink-0 place-items-center rounded-full bg-accent-soft text-[11px] font-semibold text-accent-ink">
              {index + 1}
            </span>
            <div>
              <p className="font-medium">{title}</p>
              <p className="text-muted">{description}</p>
            </div>
          </li>
        ))}
      </ol>
    </details>
  );
}
