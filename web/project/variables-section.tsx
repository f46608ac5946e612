import { Button } from "../ui/button.tsx";
import { Disclosure } from "../ui/disclosure.tsx";
import { Field, SECRET, TextAreaField, VERBATIM } from "../ui/field.tsx";
import { bind, CODE, Intro, type SectionProps } from "./settings-sections.tsx";

export function VariablesSection(section: SectionProps) {
  const { saved, form, errors, onChange } = section;
  const names = saved.env_names;
  const set = (name: string, value: string | null) => onChange({ variables: { ...form.variables, [name]: value } });
  return (
    <Disclosure
      title="Environment variables"
      summary={names.length > 0 ? `${names.length} saved` : "None"}
      reveal={errors.has("more_env") || errors.has("variables")}
    >
      <Intro>
        Keys and addresses that the app needs. They are encrypted, and kept out of versions and exports. The rest come
        from the project's example file. Nobody is shown a value again, but whoever can change the code can make the app
        print it.
      </Intro>
      {names.map((name) => {
        const isRemoved = form.variables[name] === null;
        return (
          <div key={name} className="grid grid-cols-[minmax(0,1fr)_auto] items-end gap-2 wrap-anywhere">
            <Field
              label={name}
              disabled={isRemoved}
              placeholder={isRemoved ? "Removed when you save" : "Saved. Type to replace it"}
              {...VERBATIM}
              {...SECRET}
              value={form.variables[name] ?? ""}
              onValue={(value) => set(name, value)}
            />
            <Button
              aria-label={`${isRemoved ? "Keep" : "Remove"} ${name}`}
              onClick={() => set(name, isRemoved ? "" : null)}
            >
              {isRemoved ? "Keep" : "Remove"}
            </Button>
          </div>
        );
      })}
      <TextAreaField
        label="Paste a .env file, or add a line"
        rows={4}
        className={CODE}
        placeholder="API_URL=https://api.company.com"
        hint="The other variables stay. Only the names are shown again."
        {...bind(section, "more_env")}
      />
    </Disclosure>
  );
}
