import { useMutation, useQuery } from "@tanstack/react-query";
import { FolderInput } from "lucide-react";
import { type ReactNode, useState } from "react";
import { type ProjectSettings, UpdateProjectSettings } from "../../worker/protocol/api/projects.ts";
import { projectsApi, SAVE_FAILED } from "../lib/api/projects.ts";
import { errorText } from "../lib/api-error.ts";
import { settingsQuery } from "../lib/queries.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Form, FormActions } from "../ui/form.tsx";
import { Notice } from "../ui/notice.tsx";
import { useMay } from "../ui/role.tsx";
import { Loading } from "../ui/spinner.tsx";
import { ChecksSection } from "./checks-section.tsx";
import { fieldErrors } from "./field-errors.ts";
import { RecipeSection } from "./recipe-section.tsx";
import { changesIn, formOf, type SettingsForm } from "./settings-form.ts";
import { AddressSection, HostsSection, RegistrySection, StartSection } from "./settings-sections.tsx";
import { VariablesSection } from "./variables-section.tsx";

interface SettingsDialogProps {
  sessionId: string;
  previewUrl: string | undefined;
  /** This opens the dialog at the folder and the commands, for an app that did not start. */
  showsCommands: boolean;
  onSaved(changes: UpdateProjectSettings): void;
  onImport(): void;
  setUpButton: ReactNode;
  onClose(): void;
  /** A session of an app adds these further sections. */
  children: ReactNode;
}

export function SettingsDialog(props: SettingsDialogProps) {
  const { data: saved, error, isPending, refetch } = useQuery(settingsQuery(props.sessionId));
  const retry = (
    <Button size="sm" onClick={() => refetch()}>
      Try Again
    </Button>
  );
  return (
    <Dialog
      large
      title="Session settings"
      description="Most apps need none of these. If yours does, a developer on your team will know what to enter."
      onClose={props.onClose}
    >
      {isPending && <Loading label="Loading the settings…" />}
      {error && <Notice actions={retry}>{errorText(error, "Failed to fetch the settings")}</Notice>}
      {saved && <Settings saved={saved} {...props} />}
    </Dialog>
  );
}

function Settings({
  saved,
  sessionId,
  previewUrl,
  showsCommands,
  onSaved,
  onImport,
  setUpButton,
  onClose,
  children,
}: SettingsDialogProps & { saved: ProjectSettings }) {
  const { data: detected } = useQuery({
    queryKey: ["analysis", sessionId],
    queryFn: () => projectsApi.analyze(sessionId),
    gcTime: 0,
  });
  const [form, setForm] = useState(() => formOf(saved));
  const [errors, setErrors] = useState(new Map<string, string[]>());
  const changes = changesIn(form, saved);
  const save = useMutation({
    mutationFn: () => projectsApi.updateSettings(sessionId, changes),
    onSuccess: () => onSaved(changes),
  });

  function submit() {
    const found = fieldErrors(UpdateProjectSettings, changes);
    setErrors(found);
    if (found.size === 0) save.mutate(undefined, { onSuccess: onClose });
  }

  function onChange(change: Partial<SettingsForm>) {
    setForm({ ...form, ...change });
    setErrors(new Map([...errors].filter(([name]) => !(name in change))));
  }

  const isOwner = useMay("owner");
  const section = { saved, form, errors, onChange };
  return (
    <Form error={save.error && errorText(save.error, SAVE_FAILED)} onSubmit={submit}>
      <div className="flex flex-wrap items-center gap-x-3 gap-y-2 rounded-xl border bg-canvas p-3">
        <div className="min-w-40 flex-1">
          <p className="font-medium">{detected?.project_type ? detected.configuration.name : "Project"}</p>
          <p className="text-[13px] wrap-anywhere text-muted">{originOf(saved)}</p>
          {children && (
            <p className="text-[13px] text-muted">
              {isOwner
                ? "These settings hold for all sessions of this app."
                : "Only an owner can change these settings."}
            </p>
          )}
        </div>
        {setUpButton}
        <Button size="sm" disabled={!isOwner} onClick={onImport}>
          <FolderInput className="size-3.5" />
          Import a project
        </Button>
      </div>
      <fieldset disabled={!isOwner} className="-mt-2 min-w-0 divide-y">
        <StartSection {...section} detected={detected} reveal={showsCommands} />
        <RecipeSection {...section} detected={detected?.recipe} />
        <VariablesSection {...section} />
        <RegistrySection {...section} />
        <HostsSection {...section} />
        <ChecksSection {...section} detected={detected?.checks} />
        {previewUrl && <AddressSection {...section} address={new URL(previewUrl).origin} />}
        {children}
      </fieldset>
      <FormActions pinned>
        <Button onClick={onClose}>Cancel</Button>
        <Button type="submit" variant="primary" busy={save.isPending} disabled={Object.keys(changes).length === 0}>
          Save and restart
        </Button>
      </FormActions>
    </Form>
  );
}

function originOf({ source }: ProjectSettings): string {
  if (!source) return "Started from a reshape template";
  if (source.kind === "zip") return "Imported from a zip file";
  return `Imported from ${source.url ?? "a git address"}${source.branch ? `, branch ${source.branch}` : ""}`;
}
