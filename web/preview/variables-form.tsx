import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { projectsApi, SAVE_FAILED } from "../lib/api/projects.ts";
import { errorText } from "../lib/api-error.ts";
import { Button } from "../ui/button.tsx";
import { Field, SECRET, VERBATIM } from "../ui/field.tsx";
import { Form } from "../ui/form.tsx";
import { useMay } from "../ui/role.tsx";
import type { PreviewStore } from "./preview-store.ts";

interface VariablesFormProps {
  sessionId: string;
  preview: PreviewStore;
  names: readonly string[];
}

/** Asks for all the missing variables that made the app fail. */
export function VariablesForm({ sessionId, preview, names }: VariablesFormProps) {
  const [values, setValues] = useState<Record<string, string>>({});
  const given = names.flatMap((name) => (values[name]?.trim() ? [[name, values[name].trim()]] : []));
  const save = useMutation({
    mutationFn: () => projectsApi.updateSettings(sessionId, { variables: Object.fromEntries(given) }),
    onSuccess: () => preview.refresh(),
  });
  if (!useMay("owner")) return <p className="mt-2">An owner of this app can enter that.</p>;
  return (
    <div className="mt-3 text-left text-ink">
      <Form error={save.error && errorText(save.error, SAVE_FAILED)} onSubmit={save.mutate}>
        {names.map((name) => (
          <Field
            key={name}
            label={name}
            {...VERBATIM}
            {...SECRET}
            value={values[name] ?? ""}
            onValue={(value) => setValues({ ...values, [name]: value })}
          />
        ))}
        <p className="text-xs text-muted">A developer on your team will know these. They are stored encrypted.</p>
        <Button type="submit" variant="primary" busy={save.isPending} disabled={given.length === 0}>
          Save and restart
        </Button>
      </Form>
    </div>
  );
}
