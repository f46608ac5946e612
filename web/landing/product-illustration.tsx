import { ArrowUp, Check } from "lucide-react";
import { SketchedApp } from "./sketched-app.tsx";

const EXCHANGES = [
  { request: "Show three homes in each row", reply: "The results now come in rows of three." },
  { request: "Call the header button “Start hosting”", reply: "The header button now says “Start hosting”." },
  { request: "Put a badge on the best-rated homes", reply: "Homes rated 4.9 or higher now carry a badge." },
];

export function ProductIllustration() {
  return (
    <figure>
      <div
        role="img"
        aria-label="A drawing of the workspace: a travel app on the left, and on the right the chat that changed it."
        className="grid gap-2 rounded-2xl border bg-sunken p-2 shadow-2xl shadow-accent/10 md:grid-cols-[1fr_18rem]"
      >
        <div className="card overflow-hidden">
          <div className="flex items-center gap-1.5 border-b px-4 py-3">
            <span className="size-2.5 rounded-full bg-line-strong" />
            <span className="size-2.5 rounded-full bg-line-strong" />
            <span className="size-2.5 rounded-full bg-line-strong" />
            <span className="mx-auto h-4 w-2/5 rounded-full bg-sunken" />
            <span className="size-2 rounded-full bg-good" />
          </div>
          <SketchedApp />
        </div>
        <div className="card flex flex-col justify-end gap-3.5 p-4 text-[13px]/5">
          {EXCHANGES.map(({ request, reply }) => (
            <div key={request} className="space-y-3.5 max-lg:first:hidden max-md:nth-2:hidden">
              <p className="ml-8 rounded-xl rounded-br-sm bg-accent-soft px-3 py-2">{request}</p>
              <p className="mr-4 flex gap-2">
                <span className="grid size-5 shrink-0 place-items-center rounded-full bg-good-soft text-good">
                  <Check className="size-3" />
                </span>
                {reply}
              </p>
            </div>
          ))}
          <div className="mt-2 flex items-end justify-between gap-2 rounded-xl border border-line-strong p-3">
            <span className="md:pb-7">
              Now add a map
              <span className="ml-0.5 inline-block h-4 w-px translate-y-0.5 bg-accent-ink" />
            </span>
            <span className="grid size-6 place-items-center rounded-md bg-accent text-white">
              <ArrowUp />
            </span>
          </div>
        </div>
      </div>
      <figcaption className="mt-4 text-center text-xs text-muted">
        An illustration of the workspace. The demo is the real thing.
      </figcaption>
    </figure>
  );
}
