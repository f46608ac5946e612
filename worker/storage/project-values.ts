import type * as z from "zod";
import { DEFAULT_PROJECT_SETTINGS, OpenProjectSettings, ProjectSecrets } from "../protocol/launch.ts";
import { Stored } from "./stored.ts";
import { Sealed } from "./vault.ts";

/** Where a project came from is its version's to say. */
export const OpenSettings = OpenProjectSettings.omit({ source: true });
export type OpenSettings = z.infer<typeof OpenSettings>;

const Secrets = ProjectSecrets.omit({ git_token: true });
export type Secrets = z.infer<typeof Secrets>;

export type ProjectCopy = { id: number; open: OpenSettings; sealed: string | undefined };

const ImportToken = ProjectSecrets.pick({ git_token: true });

/** Stands for the project that is being imported, which has no id until its version is recorded. */
export const INCOMING = "incoming";

export const projectValues = (kv: SyncKvStorage, id: number | typeof INCOMING) => ({
  open: new Stored(kv, `project-settings-${id}`, OpenSettings.prefault(DEFAULT_PROJECT_SETTINGS)),
  secrets: new Sealed(kv, `project-secrets-${id}`, Secrets),
});

export function copyOfProject(kv: SyncKvStorage, id: number): ProjectCopy {
  const { open, secrets } = projectValues(kv, id);
  return { id, open: open.get(), sealed: secrets.sealed };
}

export function pasteProject(kv: SyncKvStorage, { id, open, sealed }: ProjectCopy) {
  const values = projectValues(kv, id);
  values.open.set(open);
  values.secrets.sealed = sealed;
}

/** Kept only while its import is queued or running. */
export const importToken = (kv: SyncKvStorage) => new Sealed(kv, "import-token", ImportToken);
