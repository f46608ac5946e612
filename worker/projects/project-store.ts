import type { Form } from "../protocol/asks.ts";
import { AppError } from "../protocol/errors.ts";
import { DETECTED_SETTINGS, type LaunchSettings } from "../protocol/launch.ts";
import type { ProjectSettings } from "../protocol/projects.ts";
import type { FoundSetUp } from "../protocol/set-up.ts";
import type { ImportRequest } from "../protocol/turns.ts";
import {
  copyOfProject,
  INCOMING,
  importToken,
  type ProjectCopy,
  projectValues,
  type Secrets,
} from "../storage/project-values.ts";
import { appObject } from "../storage/stubs.ts";
import type { TurnQueue } from "../storage/turn-queue.ts";
import { STARTING_POINT, type VersionHistory } from "../storage/version-history.ts";
import { presentSettings, type SettingsChange, SettingsStore } from "./settings-store.ts";

type Parts = {
  sessionId: string;
  history: Pick<VersionHistory, "project" | "projects" | "imports" | "projectAfter" | "sourceOf">;
  queue: Pick<TurnQueue, "runningTask">;
  app: { idOf(project?: number): Promise<string | undefined>; restartOthers(appId: string): Promise<void> };
};

/** Generated secrets derive from `seedId`. */
type ForHost = LaunchSettings & { seedId: string };

/** The settings of each of a session's projects. Those of its app's project are the app's to keep. */
export class ProjectStore {
  private readonly stores = new Map<number | typeof INCOMING, SettingsStore>();

  constructor(
    private readonly kv: SyncKvStorage,
    private readonly parts: Parts,
  ) {}

  /** The project that is being imported answers to the id that its version will get. */
  async forHost(wanted?: number): Promise<ForHost> {
    const { history } = this.parts;
    const [request, id] = [this.runningImport(), wanted ?? history.project()];
    if (request && id === history.projectAfter({ made_by: "import" })) return this.forImport(request);
    if (!history.projects().includes(id)) throw new AppError("not_found", `This session has no project ${id}.`);
    // A host that names no project also asks this way for its import's token.
    const token = request && wanted === undefined ? await importToken(this.kv).get() : undefined;
    const { open, secrets, source, seedId, appId } = await this.read(id);
    return { ...open, ...secrets, ...token, source, seedId, app_id: appId };
  }

  async forMembers(): Promise<ProjectSettings> {
    const settings = await this.read(this.parts.history.project());
    return presentSettings(settings, settings.source);
  }

  change(change: SettingsChange) {
    return this.write((store) => store.changeSettings(change));
  }

  grant(form: Form, value: string | undefined) {
    return this.write((store) => store.grantForm(form, value));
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
    if (this.parts.queue.runningTask()?.type !== "set_up") throw new AppError("conflict", "No set-up is under way.");
    const { env } = (await this.read(this.parts.history.project())).secrets;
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
    return this.parts.history.projects().flatMap((id) => (id <= versionId ? [copyOfProject(this.kv, id)] : []));
  }

  /** What was set on the starter or the demo was meant for the first import. A later one has only what it brings. */
  private inheritsFrom(importId = Number.POSITIVE_INFINITY) {
    return this.parts.history.imports().some((id) => id < importId) ? INCOMING : STARTING_POINT;
  }

  private async forImport(request: ImportRequest): Promise<ForHost> {
    const from = this.inheritsFrom();
    const { root = null, url, branch } = request.kind === "git" ? request : {};
    const open = { ...projectValues(this.kv, from).open.get(), ...DETECTED_SETTINGS, root };
    const secrets = (await projectValues(this.kv, INCOMING).secrets.get()) ?? (await this.secretsOf(from));
    return {
      ...open,
      ...secrets,
      ...(await importToken(this.kv).get()),
      source: { kind: request.kind, url, branch },
      seedId: this.parts.sessionId,
    };
  }

  private runningImport(): ImportRequest | undefined {
    const task = this.parts.queue.runningTask();
    return task?.type === "import" ? task.request : undefined;
  }

  private async read(id: number) {
    const { app, history, sessionId } = this.parts;
    const appId = await app.idOf(id);
    if (appId) return { ...(await appObject(appId).readSettings()), appId };
    return { ...(await this.own(id).readSettings()), source: history.sourceOf(id), seedId: sessionId, appId };
  }

  private async write(change: (store: Pick<SettingsStore, "changeSettings" | "grantForm">) => Promise<void>) {
    const { app, history } = this.parts;
    const id = history.project();
    const appId = await app.idOf(id);
    await change(appId ? appObject(appId) : this.own(id));
    if (appId) await app.restartOthers(appId);
  }

  private own(id: number | typeof INCOMING): SettingsStore {
    const store = this.stores.get(id) ?? new SettingsStore(this.kv, id);
    this.stores.set(id, store);
    return store;
  }

  private async secretsOf(id: number | typeof INCOMING): Promise<Secrets> {
    return (await this.own(id).readSettings()).secrets;
  }
}
