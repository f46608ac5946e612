import type { Logger } from "pino";
import type { CheckRequest } from "../../worker/protocol/api/export.ts";
import type { Template } from "../../worker/protocol/api/sessions.ts";
import type { BuildRequest, BuildResult } from "../../worker/protocol/api/sites.ts";
import { AppError } from "../../worker/protocol/common/errors.ts";
import type { CapturedSignIn, SignInRequest } from "../../worker/protocol/host/calls.ts";
import type { AppStart, HostEvent, OpenCommand } from "../../worker/protocol/host/frames.ts";
import type { LaunchSettings } from "../../worker/protocol/host/launch.ts";
import { App } from "../app/app.ts";
import type { AppHost } from "../app/commands.ts";
import { DataStore } from "../app/data/data-store.ts";
import { ToolSandbox } from "../app/tool-sandbox.ts";
import { Checker } from "../check/browser/checker.ts";
import { openFirstPage } from "../check/built-site.ts";
import { OpenPreview } from "../check/open-preview.ts";
import { Pages } from "../check/pages.ts";
import { Scout } from "../check/scout.ts";
import type { Whereabouts } from "../check/shared-views.ts";
import { Agent } from "../codex/agent.ts";
import { projectBrief } from "../codex/project-brief.ts";
import { templateFolder } from "../demo/template-modules.ts";
import { type Exports, exportsOf } from "../import-export/export/exports.ts";
import { StagingRepo } from "../import-export/staging-repo.ts";
import { startFrom } from "../import-export/start-from.ts";
import { buildSite } from "../project-tools/build-site.ts";
import { checkForExport } from "../project-tools/checks/before-export.ts";
import { ProjectChecks } from "../project-tools/checks/project-checks.ts";
import { Packages } from "../project-tools/packages/packages.ts";
import { PlainSiteFiles } from "../project-tools/plain-site.ts";
import type { Guard, Isolation, Machine } from "../sandbox/sandbox.ts";
import type { Watchdog } from "../sandbox/watchdog/watchdog.ts";
import type { HostSettings } from "../settings.ts";
import { type BlobApi, BlobStore } from "../source/blob-store.ts";
import { Git } from "../source/git.ts";
import { History } from "../source/history.ts";
import { SourceFolder } from "../source/source-folder.ts";
import { type TurnApi, Turns } from "../turns/turn.ts";
import { prepareFolders, type SessionFolders } from "./folders.ts";
import { migrateFolder } from "./migrate-folders.ts";

/** All sessions on a host share this context. */
export type HostContext = Pick<AppHost, "operatorNpm" | "provided" | "disk" | "packages"> & {
  settings: HostSettings;
  hostFolder: string;
  machine: Machine;
  browserPath: string | undefined;
  watchdog: Watchdog;
};

type Deps = {
  api: TurnApi & BlobApi & { baseCommit(): Promise<string>; launchSettings(): Promise<LaunchSettings> };
  emit(event: HostEvent): void;
  log: Logger;
};

/** Builds a session's components, opens its files, and closes them all. */
export class Workspace {
  readonly app: App;
  readonly data: DataStore;
  readonly preview: OpenPreview;
  readonly scout: Scout;
  readonly turns: Turns;
  readonly checks: ProjectChecks;
  readonly exports: Exports;
  readonly plainSite: PlainSiteFiles;
  readonly checkForExport: (order: CheckRequest, closed: AbortSignal) => ReturnType<typeof checkForExport>;
  readonly buildSite: (order: BuildRequest) => Promise<BuildResult>;
  private readonly startFrom: (start: AppStart) => ReturnType<typeof startFrom>;
  private readonly closed = new AbortController();
  private readonly runsChecks: boolean;
  private readonly trial: ToolSandbox;
  private brief: Promise<string> | undefined;
  private readonly isolation: Isolation;
  private readonly folders: SessionFolders;
  private readonly git: Git;
  readonly history: History;
  private readonly source: SourceFolder;
  private readonly agent: Agent;
  private readonly filesInPlace = Promise.withResolvers<void>();

  constructor(host: HostContext, folders: SessionFolders, { api, emit, log }: Deps) {
    const { machine, settings, operatorNpm, provided, disk, packages } = host;
    const { isolation } = machine;
    const { whenOpen } = this;
    whenOpen.catch(() => {});
    const guard: Guard = ({ child }, onViolation) =>
      host.watchdog.watch(child, {
        folders: [`${folders.root}/`],
        onViolation: ({ sentence }) => onViolation(sentence),
      });
    const blobs = new BlobStore(api);
    const git = new Git(isolation, folders.history, folders.source, [folders.downloads]);
    const history = new History(git, blobs, folders.downloads);
    const incoming = new StagingRepo(git, folders.incoming, {
      gitAllow: settings.GIT_ALLOW,
      caFile: operatorNpm.caFile,
    });
    const agent: Agent = new Agent(machine, folders, blobs, guard, () => app.copy.packages.view());
    const app: App = new App({
      host: { isolation, operatorNpm, provided, disk, packages, egressAllow: settings.EGRESS_ALLOW },
      filesAt: (tree) => history.filesAt(tree),
      settings: () => api.launchSettings(),
      async base() {
        const commit = await api.baseCommit();
        return { commit, files: history.filesAt(commit), writeTo: (folder) => history.writeTo(folder, commit) };
      },
      folders,
      whenOpen,
      emit,
      guard,
      log,
    });
    const redact = (text: string): string => preview.views.redact(app.server.logs.redact(text));
    const preview = new OpenPreview(
      (message) => history.head && emit({ type: "error_seen", commit: history.head, message: redact(message) }),
    );
    const checker = new Checker(isolation, host.browserPath, folders.browser);
    const pages = new Pages({ checker, server: app.server, takesPictures: settings.CHECK_PICTURES, redact });
    const scout = new Scout(pages, settings.CHECK_PAGES);
    const checking = { pages, scout, preview, redact };
    const source = new SourceFolder(git, folders.source);
    const trial = new ToolSandbox({
      app,
      git,
      guard,
      folder: folders.trial,
      layers: folders.layers,
      runningCopy: folders.runningCopy,
    });
    const checks = new ProjectChecks({ app, trial, baseCommit: () => api.baseCommit(), emit, log });
    this.exports = exportsOf(incoming);
    const tools = {
      exports: this.exports,
      disk,
      trial,
      checks,
      packages: new Packages({ trial, git, history }),
      projectBrief: () => this.projectBrief(),
      forgetStarter: () => {
        this.brief = undefined;
        this.data.remember(undefined);
        // Codex is stopped, or its sandbox would still see the starter's packages.
        return agent.stop();
      },
    };
    const changing = { git, history, source, app, agent, checking, incoming, blobs };
    this.turns = new Turns({ ...changing, ...tools, api, emit, log });
    this.data = new DataStore({
      history,
      blobs,
      emit,
      log,
      copy: app.copy,
      downloads: folders.downloads.host,
      server: app.server,
    });
    this.checkForExport = (order, closed) => checkForExport({ app, history, checks, guard }, order, closed);
    this.buildSite = (order) => {
      // The build gets its own browser, since Codex may be using the session's.
      const siteChecker = new Checker(isolation, host.browserPath, folders.browser);
      const deps = { app, trial, checks, blobs, openFirstPage: openFirstPage.bind(null, siteChecker) };
      return buildSite(deps, order, this.closed.signal);
    };
    this.plainSite = new PlainSiteFiles(app);
    this.startFrom = (start) =>
      startFrom({ history, incoming, tokenFor: (url) => api.upstreamToken(url), log }, start, this.closed.signal);
    this.runsChecks = settings.PROJECT_CHECKS;
    this.checks = checks;
    this.trial = trial;
    this.isolation = isolation;
    this.folders = folders;
    this.git = git;
    this.history = history;
    this.source = source;
    this.agent = agent;
    this.app = app;
    this.preview = preview;
    this.scout = scout;
  }

  /** Resolves when the running copy has its files. */
  get whenOpen(): Promise<void> {
    return this.filesInPlace.promise;
  }

  /** Starts from a template, unless that was already done ahead of time. */
  async create(template: Template) {
    if (this.history.head) return;
    await this.initialize(() => this.history.createFrom(templateFolder(template)));
  }

  /** Returns the starting point, if the session had none. The dev server starts while that is being stored. */
  async open({ template, startId, checkpoints, head, start, conversation, data }: OpenCommand) {
    const { history } = this;
    this.agent.remember(conversation);
    this.data.remember(data);
    if (head) {
      const migrate = () => migrateFolder(this.isolation, this.folders, startId, head);
      return void (await this.initialize(() => history.open(checkpoints, head), migrate));
    }
    if (start) return this.initialize(() => this.startFrom(start));
    await this.create(template);
    return { checkpoint: await history.store(history.head) };
  }

  /** Captures a visitor's sign-in from their preview, together with the app data that it depends on. */
  async captureSignIn({ visitor, viewId }: SignInRequest): Promise<CapturedSignIn> {
    const shared = await this.preview.views.find({ visitor, viewId });
    if (!shared) throw new AppError("conflict", "The preview did not answer. Reload it, sign in, and save again.");
    return { cookie: shared.cookie ?? "", storage: shared.storage, data: await this.data.copy() };
  }

  /** Gets Codex and its files ready, and takes the "before" pictures, while the user is typing. */
  async prepare(where: Whereabouts) {
    const { history, source, app } = this;
    void this.scout.lookAhead(await this.preview.views.viewFor(where), history.filesAt());
    await source.resetAhead(history.head);
    await this.agent.stopIfOutdated();
    await Promise.all([app.linkPackagesInto(source.folder), this.agent.warmUp(), this.projectBrief()]);
  }

  runChecks(commit: string) {
    if (this.runsChecks && commit === this.history.head) this.checks.startInBackground(commit);
  }

  /** `idle` resolves when the running turn has been rolled back. */
  async close(idle: () => Promise<void>) {
    this.filesInPlace.reject(new Error("The session was closed"));
    this.closed.abort();
    this.checks.stop();
    await this.app.server.close();
    await idle();
    await this.trial.close();
    await Promise.all([this.agent.stop(), this.scout.close(), this.app.copy.close(), this.git.close()]);
  }

  /** The brief is read only once: Codex knows its own changes, and is told about the others. */
  private projectBrief(): Promise<string> {
    const { app, history } = this;
    const read = async () => {
      const { tree, plan } = await app.plan(history.head);
      if (!plan) this.brief = undefined;
      return plan ? projectBrief(history.filesAt(), tree, plan) : "";
    };
    this.brief ??= read().catch(() => "");
    return this.brief;
  }

  private async initialize<Fetched>(fetchHistory: () => Promise<Fetched>, migrate?: () => Promise<void>) {
    const { app, history } = this;
    try {
      await migrate?.();
      await prepareFolders(this.folders);
      const [fetched] = await Promise.all([fetchHistory(), app.copy.open()]);
      await this.data.restore();
      await app.copy.show(history.head);
      this.filesInPlace.resolve();
      return fetched;
    } catch (error) {
      this.filesInPlace.reject(error);
      throw error;
    }
  }
}
