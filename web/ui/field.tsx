import { type ComponentProps, useId } from "react";

const CONTROL =
  "block w-full rounded-lg border border-line-strong bg-surface px-3 py-2 text-base placeholder:text-muted focus-visible:-outline-offset-1 aria-invalid:border-bad sm:text-sm";

interface FieldProps {
  label: string;
  onValue(value: string): void;
}

type InputProps = ComponentProps<"input"> & FieldProps & { hint?: string; errors?: string[] };

export function Field({ label, hint, errors = [], onValue, ...props }: InputProps) {
  const id = useId();
  return (
    <div>
      <label htmlFor={id} className="mb-1.5 block font-medium">
        {label}
      </label>
      <input
        id={id}
        className={CONTROL}
        aria-invalid={errors.length > 0}
        aria-describedby={`${id}-notes`}
        onChange={(event) => onValue(event.target.value)}
        {...props}
      />
      <div id={`${id}-notes`} aria-live="polite" className="text-xs *:mt-1.5">
        {errors.map((error) => (
          <p key={error} className="text-bad">
            {error}
          </p>
        ))}
        {hint && errors.length === 0 && <p className="text-muted">{hint}</p>}
      </div>
    </div>
  );
}

export function TextAreaField({ label, onValue, ...props }: ComponentProps<"textarea"> & FieldProps) {
  const id = useId();
  return (
    <div>
      <label htmlFor={id} className="mb-1.5 block font-medium">
        {label}
      </label>
      <textarea id={id} rows={3} className={CONTROL} onChange={(event) => onValue(event.target.value)} {...props} />
    </div>
  );
}
