import clsx from "clsx";
import { initialOf } from "../ui/people.tsx";

export function Avatar({ isUser = false, name = "User" }: { isUser?: boolean; name?: string | undefined }) {
  return (
    <span
      aria-hidden
      className={clsx(
        "grid size-6 shrink-0 place-items-center rounded-full text-[11px] font-semibold",
        isUser ? "border bg-sunken text-muted" : "bg-accent text-white",
      )}
    >
      {isUser ? initialOf(name) : "A"}
    </span>
  );
}
