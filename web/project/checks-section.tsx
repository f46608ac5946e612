import { Plus, X } from "lucide-react";
import { MAX_PROJECT_CHECKS, type ProjectCheck } from "../../worker/protocol/api/project-checks.ts";
import { countOf } from "../lib/format.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { Disclosure } from "../ui/disclosure.tsx";
import { Field, VERBATIM } from "../ui/field.tsx";
import { bind, CODE, Intro, type SectionProps } from "./settings-sections.tsx";

export function ChecksSection({ detected = [], ...section }: SectionProps & { detected: ProjectCheck[] | undefined }) {
  const { form, errors, onChange } = section;
  const checks = form.checks ?? detected;
  const edit = (at: number, check: ProjectCheck) => onChange({ checks: checks.with(at, check) });
  return (
    <Disclosure
      title="Project checks"
      summary={`${countOf(checks.length, "check")}${form.checks ? "" : " found"}`}
      reveal={errors.has("checks") || errors.has("check_command")}
    >
      <Intro>
        The project's own commands. They run in the background after each change, and Codex can run them too.
      </Intro>
      {Array.from(checks.entries(), ([at, check]) => (
        <div key={at} className="grid grid-cols-[2fr_3fr_auto] items-end gap-2">
          <Field label="Name" value={check.name} onValue={(name) => edit(at, { ...check, name })} />
          <Field
            label={check.folder === undefined ? "Command" : `Command in ${check.folder || "the top folder"}`}
            className={CODE}
            {...VERBATIM}
            value={check.command}
            onValue={(command) => edit(at, { ...check, command })}
          />
          <IconButton
            icon={X}
            label={`Remove ${check.name || "this check"}`}
            onClick={() => onChange({ checks: checks.toSpliced(at, 1) })}
          />
        </div>
      ))}
      {errors.has("checks") && (
        <p role="alert" className="text-xs text-bad">
          {errors.get("checks")}
        </p>
      )}
      <div className="flex flex-wrap gap-2">
        <Button
          size="sm"
          disabled={checks.length >= MAX_PROJECT_CHECKS}
          onClick={() => onChange({ checks: [...checks, { name: "", command: "" }] })}
        >
          <Plus className="size-3.5" />
          Add a check
        </Button>
        {form.checks && (
          <Button size="sm" onClick={() => onChange({ checks: null })}>
            Use what reshape found
          </Button>
        )}
      </div>
      <Field
        label="Check command"
        className={CODE}
        placeholder="npm run lint"
        hint="An export to GitHub goes ahead only if this passes."
        {...bind(section, "check_command")}
      />
    </Disclosure>
  );
}
