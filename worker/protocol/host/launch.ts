import * as z from "zod";
import { ProjectSettings } from "../api/projects.ts";

export const EnvVariables = z.record(z.string(), z.string());

export const ProjectSecrets = z.object({
  env: EnvVariables.default({}),
  registry_token: z.string().optional(),
});
export type ProjectSecrets = z.infer<typeof ProjectSecrets>;

export const OpenProjectSettings = ProjectSettings.omit({ env_names: true, has_registry_token: true });
export type OpenProjectSettings = z.infer<typeof OpenProjectSettings>;

/** A host needs these to install and start a project. It fetches them each time, and never stores them. */
export const LaunchSettings = OpenProjectSettings.extend({
  ...ProjectSecrets.shape,
  /** The app's generated secrets derive from this, so that its sign-ins outlast a restart. */
  secret_seed: z.string().optional(),
  /** Sessions of the same app share their installed packages. */
  app_id: z.uuid().optional(),
});
export type LaunchSettings = z.infer<typeof LaunchSettings>;

/** These settings are specific to one project's code, so an import resets them. */
export const DETECTED_SETTINGS = {
  root: null,
  install_command: null,
  build_command: null,
  start_command: null,
  check_command: null,
  checks: null,
  recipe: null,
  host_name: null,
  may_save_outside: false,
  run_without_isolation: false,
};
export const DEFAULT_PROJECT_SETTINGS: OpenProjectSettings = {
  ...DETECTED_SETTINGS,
  source: null,
  registry_url: null,
  registry_scope: null,
  allowed_hosts: [],
  install_hosts: [],
};
