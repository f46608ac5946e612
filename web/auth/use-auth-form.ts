import { useEffect, useState } from "react";
import { useSnapshot } from "valtio";
import { clearAuthError, identity } from "../lib/identity.ts";

/** Holds the fields of a sign-in form. Changing any field clears the last error. */
export function useAuthForm<Name extends string>(initial: Record<Name, string>) {
  const [values, setValues] = useState(initial);
  const { loading, error } = useSnapshot(identity);
  useEffect(clearAuthError, []);

  const field = (name: Name) => ({
    value: values[name],
    onValue(value: string) {
      clearAuthError();
      setValues((current) => ({ ...current, [name]: value }));
    },
  });

  /** A failure needs no handling here: its message is already in `error`. */
  const submit = (attempt: Promise<void>, onDone: () => void) => void attempt.then(onDone, () => undefined);

  return { values, field, submit, loading, error };
}
