import { type ReactNode, useId } from "react";
import type { ProjectAnalysis } from "../../worker/protocol/api/preview.ts";
import type { ProjectSettings } from "../../worker/protocol/api/projects.ts";
import { countOf } from "../lib/format.ts";
import { Button } from "../ui/button.tsx";
import { CopyButton } from "../ui/copy-button.tsx";
import { Disclosure } from "../ui/disclosure.tsx";
import { Field, SECRET, TextAreaField, VERBATIM } from "../ui/field.tsx";
import { hostsIn, type PlainField, type SettingsForm, TOP_FOLDER } from "./settings-form.ts";

export const CODE = "font-mono sm:text-[13px]/5";
const COMMANDS = [
  ["install", "Install command"],
  ["build", "Build command"],
  ["start", "Start command"],
] as const;

export interface SectionProps {
  saved: ProjectSettings;
  form: SettingsForm;
  errors: Map<string, string[]>;
  onChange(change: Partial<SettingsForm>): void;
}

export const bind = ({ form, errors, onChange }: SectionProps, name: PlainField | "registry_token") => ({
  ...VERBATIM,
  value: form[name] ?? "",
  errors: errors.get(name),
  onValue: (value: string) => onChange({ [name]: value }),
});

export const Intro = ({ children }: { children: ReactNode }) => <p className="text-[13px]/5 text-muted">{children}</p>;

export function StartSection({
  detected,
  reveal,
  ...section
}: SectionProps & { detected: ProjectAnalysis | undefined; reveal: boolean }) {
  const appsId = useId();
  const names = ["root", "install_command", "build_command", "start_command"] as const;
  return (
    <Disclosure
      title="How the app starts"
      summary={names.some((name) => section.form[name].trim()) ? "Customised" : "Automatic"}
      reveal={reveal || names.some((name) => section.errors.has(name))}
    >
      <Intro>An empty field uses what reshape found, shown in grey.</Intro>
      <Field
        label="Folder"
        list={appsId}
        className={CODE}
        placeholder={detected?.root === "" ? "The top folder" : (detected?.root ?? "Automatic")}
        {...bind(section, "root")}
      />
      <datalist id={appsId}>
        {detected?.apps?.map(({ root, name }) => (
          <option key={root} value={root || TOP_FOLDER} label={name} />
        ))}
      </datalist>
      {COMMANDS.map(([step, label]) => (
        <Field
          key={step}
          label={label}
          className={CODE}
          placeholder={detected?.commands ? (detected.commands[step] ?? "None") : "Automatic"}
          {...bind(section, `${step}_command`)}
        />
      ))}
    </Disclosure>
  );
}

export function RegistrySection(section: SectionProps) {
  const { saved, errors } = section;
  const isRemoved = section.form.registry_token === null;
  return (
    <Disclosure
      title="Private packages"
      summary={URL.parse(saved.registry_url ?? "")?.host ?? "None"}
      reveal={["registry_url", "registry_scope", "registry_token"].some((name) => errors.has(name))}
    >
      <Intro>For an app that installs packages from your company's own registry.</Intro>
      <div className="grid gap-3.5 sm:grid-cols-[3fr_2fr]">
        <Field label="Registry address" placeholder="https://npm.company.com" {...bind(section, "registry_url")} />
        <Field label="Scope (optional)" placeholder="@company" {...bind(section, "registry_scope")} />
      </div>
      {saved.has_registry_token && (
        <div className="flex items-center gap-3 rounded-lg bg-sunken py-1.5 pr-1.5 pl-3 text-[13px]">
          <p className="flex-1">{isRemoved ? "Removed when you save." : "A token is saved."}</p>
          <Button size="sm" onClick={() => section.onChange({ registry_token: isRemoved ? "" : null })}>
            {isRemoved ? "Keep" : "Remove token"}
          </Button>
        </div>
      )}
      <Field
        label={saved.has_registry_token ? "New registry token" : "Registry token"}
        {...bind(section, "registry_token")}
        {...SECRET}
      />
    </Disclosure>
  );
}

export function HostsSection(section: SectionProps) {
  const count = hostsIn(`${section.form.allowed_hosts} ${section.form.install_hosts}`).length;
  return (
    <Disclosure
      title="Allowed hosts"
      summary={count > 0 ? countOf(count, "host") : "None"}
      reveal={section.errors.has("allowed_hosts") || section.errors.has("install_hosts")}
    >
      <Intro>The app's server can reach only the services that are listed here.</Intro>
      <TextAreaField
        label="Hosts, one on each line"
        className={CODE}
        placeholder="api.company.com"
        {...bind(section, "allowed_hosts")}
      />
      <label className="flex items-start gap-2 text-[13px]/5">
        <input
          type="checkbox"
          className="mt-0.5 size-4 shrink-0 accent-accent"
          checked={section.form.may_save_outside}
          onChange={({ target }) => section.onChange({ may_save_outside: target.checked })}
        />
        These are for testing. Let Codex and the check save, and the project's checks call them, which can change data
        there.
      </label>
      <TextAreaField
        label="For installs and builds only"
        rows={2}
        className={CODE}
        placeholder="binaries.prisma.sh"
        {...bind(section, "install_hosts")}
      />
    </Disclosure>
  );
}

export function AddressSection({ address, ...section }: SectionProps & { address: string }) {
  return (
    <Disclosure
      title="Preview address"
      summary={section.saved.host_name ?? undefined}
      reveal={section.errors.has("host_name")}
    >
      <Intro>
        If your API or sign-in accepts only known addresses (a CORS or redirect allow-list), add this one. Anyone who
        has it can see the app.
      </Intro>
      <div className="flex items-center gap-3 rounded-lg bg-sunken py-1.5 pr-1.5 pl-3">
        <code className="min-w-0 flex-1 text-xs/5 wrap-anywhere select-all">{address}</code>
        <CopyButton text={address} />
      </div>
      <Field
        label="Host name that the app sees"
        className={CODE}
        placeholder="localhost"
        hint="For an app whose server chooses a customer by it, such as acme.company.com."
        {...bind(section, "host_name")}
      />
    </Disclosure>
  );
}
