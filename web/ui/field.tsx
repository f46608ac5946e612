import clsx from "clsx";
import { type ComponentProps, type ReactNode, useId } from "react";

const CONTROL =
  "block w-full rounded-lg border border-line-strong bg-surface px-3 py-2 text-base placeholder:text-muted focus-visible:-outline-offset-1 disabled:opacity-60 aria-invalid:border-bad sm:text-sm";

/** Use these props for text that a machine reads, which the browser must not correct or fill in. */
export const VERBATIM = { autoComplete: "off", autoCapitalize: "off", autoCorrect: "off", spellCheck: false };

/** Browsers ignore "off" on a password field, and would fill in the user's own password. */
export const SECRET = { type: "password", autoComplete: "new-password" };

interface Notes {
  label: string;
  hint?: string;
  errors?: string[];
}

type FieldProps = Notes & { onValue(value: string): void };

export function Field({
  label,
  hint,
  errors = [],
  onValue,
  className,
  ...props
}: ComponentProps<"input"> & FieldProps) {
  const id = useId();
  return (
    <Labelled id={id} label={label} hint={hint} errors={errors}>
      <input
        id={id}
        className={clsx(CONTROL, className)}
        aria-invalid={errors.length > 0}
        aria-describedby={`${id}-notes`}
        onChange={(event) => onValue(event.target.value)}
        {...props}
      />
    </Labelled>
  );
}

export function TextAreaField({
  label,
  hint,
  errors = [],
  onValue,
  className,
  ...props
}: ComponentProps<"textarea"> & FieldProps) {
  const id = useId();
  return (
    <Labelled id={id} label={label} hint={hint} errors={errors}>
      <textarea
        id={id}
        rows={3}
        className={clsx(CONTROL, className)}
        aria-invalid={errors.length > 0}
        aria-describedby={`${id}-notes`}
        onChange={(event) => onValue(event.target.value)}
        {...props}
      />
    </Labelled>
  );
}

export function SelectField({
  label,
  onValue,
  ...props
}: ComponentProps<"select"> & Omit<FieldProps, "hint" | "errors">) {
  const id = useId();
  return (
    <Labelled id={id} label={label}>
      <select id={id} className={CONTROL} onChange={(event) => onValue(event.target.value)} {...props} />
    </Labelled>
  );
}

function Labelled({ id, label, hint, errors = [], children }: Notes & { id: string; children: ReactNode }) {
  return (
    <div>
      <label htmlFor={id} className="mb-1.5 block font-medium">
        {label}
      </label>
      {children}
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
