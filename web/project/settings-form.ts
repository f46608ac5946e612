import type { ProjectSettings, UpdateProjectSettings } from "../../worker/protocol/api/projects.ts";

const PLAIN_FIELDS = [
  "root",
  "install_command",
  "build_command",
  "start_command",
  "check_command",
  "host_name",
  "registry_url",
  "registry_scope",
] as const;

/** An empty field means "detect it", so the project's top folder needs a spelling of its own. */
export const TOP_FOLDER = ".";

export type PlainField = (typeof PLAIN_FIELDS)[number] | "allowed_hosts" | "install_hosts" | "more_env";

/** Holds the settings as typed. A secret is never read back: "" keeps the saved one, and null removes it. */
export type SettingsForm = Record<PlainField, string> &
  Pick<ProjectSettings, "checks" | "recipe" | "may_save_outside"> & {
    registry_token: string | null;
    variables: Record<string, string | null>;
  };

export const formOf = (saved: ProjectSettings): SettingsForm => ({
  root: saved.root === "" ? TOP_FOLDER : (saved.root ?? ""),
  install_command: saved.install_command ?? "",
  build_command: saved.build_command ?? "",
  start_command: saved.start_command ?? "",
  check_command: saved.check_command ?? "",
  host_name: saved.host_name ?? "",
  registry_url: saved.registry_url ?? "",
  registry_scope: saved.registry_scope ?? "",
  allowed_hosts: saved.allowed_hosts.join("\n"),
  install_hosts: saved.install_hosts.join("\n"),
  checks: saved.checks,
  may_save_outside: saved.may_save_outside,
  recipe: saved.recipe,
  variables: {},
  more_env: "",
  registry_token: "",
});

export const hostsIn = (text: string) => [...new Set(text.split(/[\s,]+/).filter(Boolean))];

/** Returns only what differs, so that saving cannot overwrite what another tab has changed meanwhile. */
export function changesIn(form: SettingsForm, saved: ProjectSettings): UpdateProjectSettings {
  const before = formOf(saved);
  const changes: UpdateProjectSettings = {};
  for (const name of PLAIN_FIELDS) {
    const typed = form[name].trim();
    if (typed !== before[name]) changes[name] = typed || null;
  }
  if (form.registry_token?.trim() !== "") changes.registry_token = form.registry_token;
  if (form.more_env.trim()) changes.more_env = form.more_env;
  const variables = Object.entries(form.variables).filter(([, value]) => value !== "");
  if (variables.length > 0) changes.variables = Object.fromEntries(variables);
  if (JSON.stringify(form.recipe) !== JSON.stringify(before.recipe))
    changes.recipe = form.recipe && { ...form.recipe, runtimes: form.recipe.runtimes?.filter(Boolean) };
  for (const list of ["allowed_hosts", "install_hosts"] as const) {
    const hosts = hostsIn(form[list]);
    if (hosts.join("\n") !== before[list]) changes[list] = hosts;
  }
  const checks = form.checks?.filter(({ name, command }) => `${name}${command}`.trim()) ?? null;
  if (JSON.stringify(checks) !== JSON.stringify(before.checks ?? null)) changes.checks = checks;
  if (form.may_save_outside !== before.may_save_outside) changes.may_save_outside = form.may_save_outside;
  return changes;
}
