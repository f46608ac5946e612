import clsx from "clsx";
import { LoaderCircle } from "lucide-react";

export const Spinner = ({ className }: { className?: string }) => (
  <LoaderCircle className={clsx("motion-safe:animate-spin", className)} />
);

export function Loading({ label }: { label: string }) {
  return (
    <p role="status" className="flex flex-1 items-center justify-center gap-2 p-10 text-muted">
      <Spinner />
      {label}
    </p>
  );
}
