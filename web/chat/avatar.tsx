import clsx from "clsx";

export function Avatar({ isUser = false }: { isUser?: boolean }) {
  return (
    <span
      aria-hidden
      className={clsx(
        "grid size-6 shrink-0 place-items-center rounded-full text-[11px] font-semibold",
        isUser ? "border bg-sunken text-muted" : "bg-accent text-white",
      )}
    >
      {isUser ? "U" : "A"}
    </span>
  );
}
