import * as z from "zod";
import { ProjectSettings } from "./projects.ts";

export const EnvVariables = z.record(z.string(), z.string());

export const ProjectSecrets = z.object({
  env: EnvVariables.default({}),
  registry_token: z.string().optional(),
  /** Kept only while its import runs. */
  git_token: z.string().optional(),
});
export type ProjectSecrets = z.infer<typeof ProjectSecrets>;

export const OpenProjectSettings = ProjectSettings.omit({ env_names: true, has_registry_token: true });
export type OpenProjectSettings = z.infer<typeof OpenProjectSettings>;

/** All that a host needs to fetch, install and start a project. It asks for this each time, and stores none of it. */
export const LaunchSettings = OpenProjectSettings.extend(ProjectSecrets.shape);
export type LaunchSettings = z.infer<typeof LaunchSettings>;
