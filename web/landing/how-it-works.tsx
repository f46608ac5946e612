import { ArrowRight, ArrowUp } from "lucide-react";

const STEPS = [
  {
    title: "Describe what you want",
    text: "Write it as you would to a colleague. Follow up as often as you like: the conversation carries on.",
    sketch: (
      <span className="flex w-full max-w-sm items-center justify-between gap-3 rounded-xl border bg-surface p-2.5 pl-4 shadow-sm">
        Rename “Book” to “Reserve now”
        <span className="grid size-7 place-items-center rounded-lg bg-accent text-white">
          <ArrowUp />
        </span>
      </span>
    ),
  },
  {
    title: "See changes instantly",
    text: "The preview updates in place, on the page you were looking at, with a short summary of what changed.",
    sketch: (
      <>
        <span className="rounded-lg border border-dashed border-line-strong px-4 py-2 text-muted line-through">
          Book
        </span>
        <ArrowRight className="text-muted" />
        <span className="rounded-lg bg-ink px-4 py-2 font-medium text-canvas ring-4 ring-accent/30">Reserve now</span>
      </>
    ),
  },
];

export function HowItWorks() {
  return (
    <section className="py-16 sm:py-24">
      <h2 className="text-center text-3xl font-semibold tracking-tight">How it works</h2>
      <ol className="mt-10 grid gap-5 md:grid-cols-2">
        {STEPS.map(({ title, text, sketch }, index) => (
          <li key={title} className="card overflow-hidden">
            <div aria-hidden className="dotted flex h-36 items-center justify-center gap-4 border-b bg-canvas px-5">
              {sketch}
            </div>
            <div className="p-6">
              <h3 className="flex items-center gap-3 text-lg font-semibold tracking-tight">
                <span className="grid size-7 place-items-center rounded-full bg-accent-soft text-sm text-accent-ink">
                  {index + 1}
                </span>
                {title}
              </h3>
              <p className="mt-2 leading-6 text-muted">{text}</p>
            </div>
          </li>
        ))}
      </ol>
    </section>
  );
}
