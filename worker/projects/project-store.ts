import PQueue from "p-queue";
import type * as z from "zod";
import type { Form } from "../protocol/asks.ts";
import { AppError } from "../protocol/errors.ts";
import type { ImportRequest } from "../protocol/host.ts";
import { DETECTED_SETTINGS, type LaunchSettings } from "../protocol/launch.ts";
import { MAX_ALLOWED_HOSTS, type ProjectSettings, type UpdateProjectSettings } from "../protocol/projects.ts";
import type { FoundSetUp } from "../protocol/set-up.ts";
import {
  INCOMING,
  importToken,
  OpenSettings,
  type ProjectCopy,
  projectValues,
  type Secrets,
} from "../storage/project-values.ts";
import type { TurnQueue } from "../storage/turn-queue.ts";
import { STARTING_POINT, type VersionHistory } from "../storage/version-history.ts";

const MAX_ALL_VARIABLES_CHARS = 256_000;

export type SettingsChange = Omit<z.output<typeof UpdateProjectSettings>, "env" | "more_env"> & {
  env?: Secrets["env"];
};

/** How each of a session's projects is installed and started. Its secrets are encrypted, and go to its host alone. */
export class ProjectStore {
  // Encrypting waits, so two changes could otherwise each drop the other's.
  private readonly oneAtATime = new PQueue({ concurrency: 1 });

  constructor(
    private readonly kv: SyncKvStorage,
    private readonly history: Pick<VersionHistory, "project" | "projects" | "projectAfter" | "sourceOf">,
    private readonly queue: Pick<TurnQueue, "runningTask">,
  ) {}

  /** The project that is being imported answers to the id that its version will get. */
  async forHost(wanted?: number): Promise<LaunchSettings> {
    const [request, id] = [this.runningImport(), wanted ?? this.history.project()];
    if (request && id === this.history.projectAfter({ made_by: "import" })) return this.forImport(request);
    if (!this.history.projects().includes(id)) throw new AppError("not_found", `This session has no project ${id}.`);
    // A host that names no project also asks this way for its import's token.
    const token = request && wanted === undefined ? await importToken(this.kv).get() : undefined;
    return { ...this.openOf(id), ...(await this.secretsOf(id)), ...token };
  }

  async forOwner(): Promise<ProjectSettings> {
    const id = this.history.project();
    const { env, registry_token } = await this.secretsOf(id);
    return { ...this.openOf(id), env_names: Object.keys(env), has_registry_token: registry_token !== undefined };
  }

  checkCommand(): string | null {
    return this.openOf(this.history.project()).check_command;
  }

  change({ env, variables, registry_token: token, root, allowed_hosts, ...rest }: SettingsChange) {
    const { open, secrets } = projectValues(this.kv, this.history.project());
    return this.oneAtATime.add(async () => {
      const [before, old] = [open.get(), await secrets.get()];
      const given = Object.entries(rest).filter(([, value]) => value !== undefined);
      const after = OpenSettings.parse({
        ...before,
        ...Object.fromEntries(given.map(([name, value]) => [name, value === "" ? null : value])),
        root: root === undefined ? before.root : root,
        allowed_hosts: [...new Set(allowed_hosts ?? before.allowed_hosts)],
      });
      // A token was given for one registry, and must not follow the address to another.
      const keepsToken = token === undefined && after.registry_url === before.registry_url;
      const registry_token = keepsToken ? old?.registry_token : token || undefined;
      const all = Object.entries({ ...(env ?? old?.env), ...variables });
      const kept = all.flatMap(([name, value]) => (value === null ? [] : [[name, value] as const]));
      if (JSON.stringify(kept).length > MAX_ALL_VARIABLES_CHARS)
        throw new AppError("too_large", "variables: Together they are too long. Remove some first.");
      await secrets.set({ env: Object.fromEntries(kept), registry_token });
      open.set(after);
    });
  }

  /** Adds what one of Codex's forms asks for, and leaves the rest as it is. */
  grant(form: Form, value: string | undefined) {
    const { open, secrets } = projectValues(this.kv, this.history.project());
    return this.oneAtATime.add(async () => {
      if (form.kind === "saving") return open.update({ may_save_outside: true });
      if (form.kind === "host") {
        const allowed_hosts = [...new Set([...open.get().allowed_hosts, form.host])];
        if (allowed_hosts.length <= MAX_ALLOWED_HOSTS) return open.update({ allowed_hosts });
        throw new AppError("conflict", `${MAX_ALLOWED_HOSTS} hosts are allowed already. Remove one in the settings.`);
      }
      // It may be pasted as a line of a .env file, or with that line's quotes.
      const bare = value?.replace(new RegExp(`^(export +)?${form.name} *= *`), "").replace(/^(["'])(.*)\1$/s, "$2");
      if (!bare) throw new AppError("invalid_input", `value: Enter the value of ${form.name}.`);
      const old = await secrets.get();
      await secrets.set({ ...old, env: { ...old?.env, [form.name]: bare } });
    });
  }

  /** Returns what stores it, which waits until the import is accepted, so that a refused one cannot swap another's. */
  async sealImportToken(gitToken: string | undefined): Promise<() => void> {
    const token = importToken(this.kv);
    const sealed = await token.seal({ git_token: gitToken });
    return () => {
      token.sealed = sealed;
    };
  }

  /** From .env files in an imported zip. What the owner has set stays. */
  async adoptVariables(found: Secrets["env"]) {
    const { secrets } = projectValues(this.kv, INCOMING);
    const inherited = await this.secretsOf(this.inheritsFrom());
    const sealed = await secrets.seal({ ...inherited, env: { ...found, ...inherited.env } });
    if (!this.runningImport()) throw new AppError("conflict", "No import is under way in this session.");
    secrets.sealed = sealed;
  }

  /** What Codex has found. The owner's variables stay, also those entered meanwhile. */
  async adoptSetUp({ variables, ...found }: FoundSetUp) {
    if (this.queue.runningTask()?.type !== "set_up") throw new AppError("conflict", "No set-up is under way.");
    const { env } = await this.secretsOf(this.history.project());
    await this.change({ ...found, variables: { ...variables, ...env } });
  }

  /** Gives the import that has just made version `id` its settings. Returns whether it starts afresh. */
  settleImport(id: number, root: string | null): boolean {
    const from = this.inheritsFrom(id);
    const [inherited, own] = [projectValues(this.kv, from), projectValues(this.kv, id)];
    own.open.set({ ...inherited.open.get(), ...DETECTED_SETTINGS, root });
    own.secrets.sealed = projectValues(this.kv, INCOMING).secrets.sealed ?? inherited.secrets.sealed;
    return from === INCOMING;
  }

  forgetImport() {
    importToken(this.kv).clear();
    projectValues(this.kv, INCOMING).secrets.clear();
  }

  copyUpTo(versionId: number): ProjectCopy[] {
    const ids = this.history.projects().filter((id) => id <= versionId);
    return ids.map((id) => {
      const { open, secrets } = projectValues(this.kv, id);
      return { id, open: open.get(), sealed: secrets.sealed };
    });
  }

  paste({ id, open, sealed }: ProjectCopy) {
    const values = projectValues(this.kv, id);
    values.open.set(open);
    values.secrets.sealed = sealed;
  }

  /** What was set on the starter or the demo was meant for the first import. A later one has only what it brings. */
  private inheritsFrom(importId = Number.POSITIVE_INFINITY) {
    return this.history.projects().some((id) => id > STARTING_POINT && id < importId) ? INCOMING : STARTING_POINT;
  }

  private async forImport(request: ImportRequest): Promise<LaunchSettings> {
    const from = this.inheritsFrom();
    const { root = null, url, branch } = request.kind === "git" ? request : {};
    const open = { ...projectValues(this.kv, from).open.get(), ...DETECTED_SETTINGS, root };
    const secrets = (await projectValues(this.kv, INCOMING).secrets.get()) ?? (await this.secretsOf(from));
    return { ...open, ...secrets, ...(await importToken(this.kv).get()), source: { kind: request.kind, url, branch } };
  }

  private runningImport(): ImportRequest | undefined {
    const task = this.queue.runningTask();
    return task?.type === "import" ? task.request : undefined;
  }

  private openOf(id: number) {
    return { ...projectValues(this.kv, id).open.get(), source: this.history.sourceOf(id) };
  }

  private async secretsOf(id: number | typeof INCOMING): Promise<Secrets> {
    return (await this.oneAtATime.add(() => projectValues(this.kv, id).secrets.get())) ?? { env: {} };
  }
}
