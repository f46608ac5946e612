import clsx from "clsx";

/** Shows an address for the user to pass on. Focusing the field selects all of it. */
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
