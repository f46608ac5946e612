import { useState } from "react";

interface PixelFieldProps {
  label: string;
  range: { minValue: number | null; maxValue: number | null };
  /** This is undefined if the element's sides differ. */
  initial: number | undefined;
  isChanged: boolean;
  onValue(value: number | undefined): void;
}

export function PixelField({ label, range, initial, isChanged, onValue }: PixelFieldProps) {
  // The raw text is kept, because it may not be a number yet.
  const [typed, setTyped] = useState<string | null>(null);
  // The element's own value may be out of range, and must not block a change to another field.
  const limits = isChanged ? { min: range.minValue ?? undefined, max: range.maxValue ?? undefined } : {};
  return (
    <label className="min-w-0 text-xs text-muted @max-lg:col-span-2">
      {label}
      <span className="relative mt-1 block">
        <input
          type="number"
          inputMode="numeric"
          aria-label={label}
          {...limits}
          value={typed ?? initial ?? ""}
          placeholder="Mixed"
          className="peer h-8 [appearance:textfield] hover:[appearance:auto] focus:[appearance:auto] w-full rounded-lg border border-line-strong bg-surface pl-2 text-base text-ink placeholder:text-muted invalid:border-bad focus-visible:-outline-offset-1 sm:text-[13px]"
          onChange={({ target }) => {
            setTyped(target.value);
            onValue(target.value === "" ? undefined : target.valueAsNumber);
          }}
          onBlur={() => setTyped(null)}
        />
        <span className="pointer-events-none absolute top-2 right-2 peer-placeholder-shown:hidden peer-hover:hidden peer-focus:hidden">
          px
        </span>
      </span>
    </label>
  );
}
