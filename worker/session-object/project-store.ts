import PQueue from "p-queue";
import type * as z from "zod";
import {
  DEFAULT_PROJECT_SETTINGS,
  DETECTED_SETTINGS,
  type LaunchSettings,
  OpenProjectSettings,
  ProjectSecrets,
} from "../protocol/launch.ts";
import type { ImportSource, ProjectSettings, UpdateProjectSettings } from "../protocol/projects.ts";
import { Sealed } from "../vault.ts";
import { Stored } from "./storage.ts";

export type SettingsChange = Omit<z.output<typeof UpdateProjectSettings>, "env"> & { env?: ProjectSecrets["env"] };

/** How a session's project is installed and started. Its secrets are encrypted, and go to its host alone. */
export class ProjectStore {
  private readonly open;
  private readonly secrets;
  // Encrypting waits, so two changes could otherwise each drop the other's.
  private readonly oneAtATime = new PQueue({ concurrency: 1 });

  constructor(storage: SyncKvStorage) {
    this.open = new Stored(storage, "project-settings", OpenProjectSettings.default(DEFAULT_PROJECT_SETTINGS));
    this.secrets = new Sealed(storage, "project-secrets", ProjectSecrets);
  }

  get isImported(): boolean {
    return this.open.get().source !== null;
  }

  async forHost(): Promise<LaunchSettings> {
    const secrets = await this.oneAtATime.add(() => this.secrets.get());
    return { ...this.open.get(), env: {}, ...secrets };
  }

  async forOwner(): Promise<ProjectSettings> {
    const { env, registry_token } = await this.forHost();
    return { ...this.open.get(), env_names: Object.keys(env), has_registry_token: registry_token !== undefined };
  }

  async change({ env, registry_token: token, root, allowed_hosts, ...rest }: SettingsChange) {
    const before = this.open.get();
    const given = Object.entries(rest).filter(([, value]) => value !== undefined);
    const after = OpenProjectSettings.parse({
      ...before,
      ...Object.fromEntries(given.map(([name, value]) => [name, value === "" ? null : value])),
      root: root === undefined ? before.root : root,
      allowed_hosts: [...new Set(allowed_hosts ?? before.allowed_hosts)],
    });
    // A token was given for one registry, and must not follow the address to another.
    const isSameRegistry = after.registry_url === before.registry_url;
    await this.changeSecrets((secrets) => ({
      env: env ?? secrets.env,
      registry_token: token === undefined && isSameRegistry ? secrets.registry_token : token || undefined,
    }));
    this.open.set(after);
  }

  changeSecrets(change: (secrets: ProjectSecrets) => Partial<ProjectSecrets>) {
    return this.oneAtATime.add(async () => {
      const secrets = (await this.secrets.get()) ?? { env: {} };
      await this.secrets.set({ ...secrets, ...change(secrets) });
    });
  }

  imported(source: ImportSource, root: string | null) {
    this.open.update({ ...DETECTED_SETTINGS, source, root });
  }

  async copyFrom(settings: LaunchSettings) {
    this.open.set(OpenProjectSettings.parse(settings));
    await this.changeSecrets(() => ({ env: settings.env, registry_token: settings.registry_token }));
  }
}
