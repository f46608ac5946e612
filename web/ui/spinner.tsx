import clsx from "clsx";

const SPOKES = [0, 1, 2, 3, 4, 5, 6, 7];

/** The spinner turns a spoke at a time. A smooth one would repaint constantly, on cores that the app may need. */
export const Spinner = ({ className }: { className?: string }) => (
  <svg aria-hidden viewBox="-12 -12 24 24" className={clsx("lucide motion-safe:animate-tick", className)}>
    <g stroke="currentColor" strokeWidth={2.5} strokeLinecap="round">
      {SPOKES.map((spoke) => (
        <path key={spoke} d="M0-5.5v-4.5" transform={`rotate(${45 * spoke})`} opacity={0.2 + spoke / 9} />
      ))}
    </g>
  </svg>
);

export function Loading({ label }: { label: string }) {
  return (
    <p role="status" className="flex flex-1 items-center justify-center gap-2 p-10 text-muted">
      <Spinner />
      {label}
    </p>
  );
}
