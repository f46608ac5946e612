import clsx from "clsx";

/** An address to pass on. Focusing it selects all of it. */
export function AddressField({ label, url, className }: { label: string; url: string; className: string }) {
  return (
    <input
      readOnly
      aria-label={label}
      value={url}
      className={clsx("h-8 truncate rounded-lg bg-sunken px-2.5 text-[13px]", className)}
      onFocus={({ target }) => target.select()}
    />
  );
}
