import clsx from "clsx";
import type { ReactNode } from "react";
import { TONES, type Tone } from "./tone.ts";

interface EmptyStateProps {
  icon: ReactNode;
  tone?: Tone;
  title: string;
  /** Use "h1" when this is all that the page shows. */
  heading?: "h1" | "h3";
  actions?: ReactNode;
  children?: ReactNode;
}

export function EmptyState({
  icon,
  tone = "accent",
  title,
  heading: Heading = "h3",
  actions,
  children,
}: EmptyStateProps) {
  return (
    <div className="m-auto flex max-w-2xl flex-col items-center px-6 py-10 text-center">
      <span className={clsx("mb-4 grid size-11 place-items-center rounded-xl *:size-5", TONES[tone])}>{icon}</span>
      <Heading className={clsx("font-semibold tracking-tight", Heading === "h1" ? "text-2xl" : "text-base")}>
        {title}
      </Heading>
      {children && <div className="mt-1.5 max-w-100 leading-6 text-pretty wrap-anywhere text-muted">{children}</div>}
      {actions && <div className="mt-5 flex flex-wrap justify-center gap-2">{actions}</div>}
    </div>
  );
}
