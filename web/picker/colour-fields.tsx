import clsx from "clsx";

const SWATCHES = {
  Black: "#000000",
  Grey: "#6b7280",
  White: "#ffffff",
  Red: "#dc2626",
  Orange: "#ea580c",
  Yellow: "#facc15",
  Green: "#16a34a",
  Blue: "#2563eb",
  Purple: "#9333ea",
};

const DOT = "shrink-0 rounded-full border border-ink/25";

interface ColourProps {
  label: string;
  /** Undefined means no colour. */
  value: string | undefined;
}

export function ColourButton({ label, value, isOpen, onClick }: ColourProps & { isOpen: boolean; onClick(): void }) {
  return (
    <label className="min-w-0 text-xs text-muted @max-lg:col-span-3">
      {label}
      <button
        type="button"
        aria-label={`${label}: ${value ?? "None"}`}
        aria-expanded={isOpen}
        className="mt-1 flex h-8 w-full items-center gap-1.5 rounded-lg border border-line-strong px-2 text-[13px] text-ink hover:bg-sunken aria-expanded:border-accent-ink"
        onClick={onClick}
      >
        <span className={clsx(DOT, "size-4", !value && "border-dashed")} style={{ backgroundColor: value }} />
        {value ?? "None"}
      </button>
    </label>
  );
}

type SwatchesProps = ColourProps & { appColours: readonly string[]; onValue(value: string): void };

export function Swatches({ label, value, appColours, onValue }: SwatchesProps) {
  const swatch = (name: string, colour: string) => (
    <button
      key={name}
      type="button"
      aria-label={name}
      title={name}
      aria-pressed={colour === value}
      className={clsx(DOT, "size-6 ring-accent-ink ring-offset-2 ring-offset-sunken aria-pressed:ring-2")}
      style={{ backgroundColor: colour }}
      onClick={() => onValue(colour)}
    />
  );
  return (
    <fieldset aria-label={label} className="flex flex-wrap items-center gap-1 @lg:gap-2 rounded-lg bg-sunken p-2">
      {appColours.length > 0 && (
        <div className="flex w-full flex-wrap items-center gap-1 border-b pb-2 @lg:gap-2">
          {appColours.map((colour) => swatch(`App colour ${colour}`, colour))}
          <span className="ml-auto text-xs text-muted @max-lg:hidden">In this app</span>
        </div>
      )}
      {Object.entries(SWATCHES).map(([name, colour]) => swatch(name, colour))}
      <label className="ml-auto flex cursor-pointer items-center gap-1.5 text-xs text-muted">
        <span className="@max-lg:sr-only">Custom</span>
        <input
          type="color"
          value={value ?? "#ffffff"}
          className="h-6 w-6 @lg:w-8 cursor-pointer rounded-md"
          onChange={(event) => onValue(event.target.value)}
        />
      </label>
    </fieldset>
  );
}
