import PQueue from "p-queue";
import type * as z from "zod";
import type { SettingsForm } from "../protocol/api/asks.ts";
import {
  type ImportSource,
  MAX_ALLOWED_HOSTS,
  type ProjectSettings,
  type UpdateProjectSettings,
} from "../protocol/api/projects.ts";
import { AppError } from "../protocol/common/errors.ts";
import { DETECTED_SETTINGS, type ProjectSecrets } from "../protocol/host/launch.ts";
import { appValues, OpenSettings } from "../storage/app-values.ts";
import { parseEnvFile } from "./env-file.ts";

const MAX_ALL_VARIABLES_CHARS = 256_000;

export type SettingsChange = Omit<z.output<typeof UpdateProjectSettings>, "env" | "more_env"> & {
  env?: ProjectSecrets["env"];
};

type Settings = { open: OpenSettings; secrets: ProjectSecrets };

export const toSettingsChange = ({
  env,
  more_env = "",
  variables,
  ...change
}: z.output<typeof UpdateProjectSettings>): SettingsChange => ({
  ...change,
  env: env === undefined ? undefined : parseEnvFile(env ?? ""),
  variables: { ...parseEnvFile(more_env), ...variables },
});

export const presentSettings = ({ open, secrets }: Settings, source: ImportSource | null): ProjectSettings => ({
  ...open,
  source,
  env_names: Object.keys(secrets.env),
  has_registry_token: secrets.registry_token !== undefined,
});

/** An import may have exceeded the limit, so a change is refused only if it also makes the variables longer. */
function withinLimit(env: ProjectSecrets["env"], old: ProjectSecrets["env"] = {}) {
  const lengthOf = (variables: object) => JSON.stringify(Object.entries(variables)).length;
  if (lengthOf(env) <= Math.max(MAX_ALL_VARIABLES_CHARS, lengthOf(old))) return env;
  throw new AppError("too_large", "variables: Together they are too long. Remove some first.");
}

/** Stores how an app is installed and started. Its secrets are encrypted, and are sent only to its hosts. */
export class SettingsStore {
  private readonly values;
  // Encryption is asynchronous, so two concurrent changes could otherwise overwrite each other.
  private readonly oneAtATime = new PQueue({ concurrency: 1 });

  constructor(kv: SyncKvStorage) {
    const { settings, secrets } = appValues(kv);
    this.values = { open: settings, secrets };
  }

  readSettings(): Promise<Settings> {
    const { open, secrets } = this.values;
    return this.oneAtATime.add(async () => ({ secrets: (await secrets.get()) ?? { env: {} }, open: open.get() }));
  }

  changeSettings({ env, variables, registry_token: token, root, allowed_hosts, ...rest }: SettingsChange) {
    const { open, secrets } = this.values;
    return this.oneAtATime.add(async () => {
      const before = open.get();
      const old = await secrets.get();
      const given = Object.entries(rest).filter(([, value]) => value !== undefined);
      const after = OpenSettings.parse({
        ...before,
        ...Object.fromEntries(given.map(([name, value]) => [name, value === "" ? null : value])),
        root: root === undefined ? before.root : root,
        allowed_hosts: [...new Set(allowed_hosts ?? before.allowed_hosts)],
      });
      // A token belongs to one registry, so it is dropped when the registry's address changes.
      const keepsToken = token === undefined && after.registry_url === before.registry_url;
      const registry_token = keepsToken ? old?.registry_token : token || undefined;
      const all = Object.entries({ ...(env ?? old?.env), ...variables });
      const kept = all.flatMap(([name, value]) => (value === null ? [] : [[name, value] as const]));
      await secrets.set({ env: withinLimit(Object.fromEntries(kept), old?.env), registry_token });
      open.set(after);
    });
  }

  /** Adds the variables that an import has found, without overwriting those that the owner has set. */
  addVariables(found: ProjectSecrets["env"]) {
    const { secrets } = this.values;
    return this.oneAtATime.add(async () => {
      const old = await secrets.get();
      await secrets.set({ ...old, env: { ...found, ...old?.env } });
    });
  }

  /** Forgets the commands and the consents, which were meant for the code that an import has replaced. */
  startOver(root: string | null) {
    this.values.open.update({ ...DETECTED_SETTINGS, root });
  }

  /** Saves the one setting that a form of Codex's asked for. */
  grantForm(form: SettingsForm, value: string | undefined) {
    const { open, secrets } = this.values;
    return this.oneAtATime.add(async () => {
      if (form.kind === "saving") return open.update({ may_save_outside: true });
      if (form.kind === "host") {
        const allowed_hosts = [...new Set([...open.get().allowed_hosts, form.host])];
        if (allowed_hosts.length <= MAX_ALLOWED_HOSTS) return open.update({ allowed_hosts });
        throw new AppError("conflict", `${MAX_ALLOWED_HOSTS} hosts are allowed already. Remove one in the settings.`);
      }
      // The value may be pasted as a whole line of a .env file, or with that line's quotes.
      const bare = value?.replace(new RegExp(`^(export +)?${form.name} *= *`), "").replace(/^(["'])(.*)\1$/s, "$2");
      if (!bare) throw new AppError("invalid_input", `value: Enter the value of ${form.name}.`);
      const old = await secrets.get();
      await secrets.set({ ...old, env: withinLimit({ ...old?.env, [form.name]: bare }, old?.env) });
    });
  }
}
