import { FileArchive, GitBranch, Sparkles } from "lucide-react";
import { RadioGroup } from "radix-ui";
import { useId } from "react";
import { Disclosure } from "../ui/disclosure.tsx";
import { Field, SECRET, VERBATIM } from "../ui/field.tsx";
import { RepositoryPicker } from "./repository-picker.tsx";
import { gitErrors, type Source, type SourceKind } from "./source.ts";
import { ZipPicker } from "./zip-picker.tsx";

const KINDS = {
  starter: { icon: Sparkles, name: "Starter", note: "A blank React app" },
  git: { icon: GitBranch, name: "Git address", note: "GitHub, GitLab and more" },
  zip: { icon: FileArchive, name: "Zip file", note: "From your computer" },
};

interface SourceProps {
  source: Source;
  onChange(source: Source): void;
}

interface SourceFieldsProps extends SourceProps {
  kinds: SourceKind[];
  busy: boolean;
  /** This is the fraction of the zip that has been sent, from 0 to 1. */
  uploaded: number;
}

export function SourceFields({ kinds, source, busy, uploaded, onChange }: SourceFieldsProps) {
  const labelId = useId();
  return (
    <fieldset disabled={busy} className="flex min-w-0 flex-col gap-4">
      <div>
        <p id={labelId} className="mb-1.5 font-medium">
          Start from
        </p>
        <RadioGroup.Root
          aria-labelledby={labelId}
          value={source.kind}
          className="grid auto-cols-fr grid-flow-col gap-2"
          onValueChange={(value) => onChange({ ...source, kind: kinds.find((kind) => kind === value) ?? source.kind })}
        >
          {kinds.map((kind) => {
            const { icon: Icon, name, note } = KINDS[kind];
            return (
              <RadioGroup.Item
                key={kind}
                value={kind}
                className="group flex flex-col items-start rounded-xl border border-line-strong p-2.5 text-left not-disabled:hover:border-accent-ink disabled:opacity-60 aria-checked:border-accent-ink aria-checked:bg-accent-soft sm:p-3"
              >
                <Icon className="mb-2 text-muted group-aria-checked:text-accent-ink" />
                <span className="text-[13px] font-medium sm:text-sm">{name}</span>
                <span className="text-xs text-muted max-sm:sr-only">{note}</span>
              </RadioGroup.Item>
            );
          })}
        </RadioGroup.Root>
      </div>
      {source.kind === "git" && <GitFields source={source} onChange={onChange} />}
      {source.kind === "zip" && (
        <ZipPicker file={source.zip} uploaded={busy ? uploaded : null} onFile={(zip) => onChange({ ...source, zip })} />
      )}
    </fieldset>
  );
}

function GitFields({ source, onChange }: SourceProps) {
  const errors = gitErrors(source);
  const bind = (name: keyof Source["git"]) => ({
    ...VERBATIM,
    value: source.git[name],
    errors: source.git[name].trim() ? errors.get(name) : undefined,
    onValue: (value: string) => onChange({ ...source, git: { ...source.git, [name]: value } }),
  });

  return (
    <div className="-mb-2">
      <Field
        label="Repository address"
        placeholder="https://github.com/company/app"
        hint="Paste it from your browser. Nothing in the repository is changed."
        {...bind("git_url")}
      />
      <RepositoryPicker address={source.git.git_url} onPick={bind("git_url").onValue} />
      <Disclosure title="Branch, folder or private access" reveal={Boolean(source.git.branch || source.git.root)}>
        <div className="grid gap-3.5 sm:grid-cols-2">
          <Field label="Branch (optional)" placeholder="The default branch" {...bind("branch")} />
          <Field label="Folder (optional)" placeholder="Found automatically" {...bind("root")} />
        </div>
        <Field
          label="Access token (optional)"
          hint="For a private repository, unless your connected GitHub token can read it."
          {...bind("token")}
          {...SECRET}
        />
      </Disclosure>
    </div>
  );
}
