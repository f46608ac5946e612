import type { Logger } from "pino";
import type { DataAction } from "../../worker/protocol/api/preview.ts";
import type { Template } from "../../worker/protocol/api/sessions.ts";
import type { BuildRequest, BuildResult } from "../../worker/protocol/api/sites.ts";
import type { StoredData } from "../../worker/protocol/host/checkpoints.ts";
import type { CheckRequest, TrialRequest, TrialResult } from "../../worker/protocol/host/exports.ts";
import type { AppStart, HostEvent, OpenCommand } from "../../worker/protocol/host/frames.ts";
import type { JobInput } from "../../worker/protocol/host/jobs.ts";
import type { LaunchSettings } from "../../worker/protocol/host/launch.ts";
import { App } from "../app/app.ts";
import type { AppHost } from "../app/app-host.ts";
import type { Capacity } from "../app/capacity.ts";
import { changeData } from "../app/data/change-data.ts";
import { DataStore } from "../app/data/data-store.ts";
import { SourcePackages } from "../app/packages/lend.ts";
import { ToolSandbox } from "../app/tool-sandbox.ts";
import { Twin } from "../app/twin.ts";
import { GeneratedFiles } from "../app/twin-findings.ts";
import { Checker } from "../check/browser/checker.ts";
import { openFirstPage } from "../check/built-site.ts";
import type { CheckContext } from "../check/check.ts";
import { OpenPreview } from "../check/open-preview.ts";
import { Pages } from "../check/pages.ts";
import { Prefetcher } from "../check/prefetcher.ts";
import type { ViewRef } from "../check/shared-views.ts";
import { recordTest } from "../check/tests/record.ts";
import { Visitors } from "../check/visitors.ts";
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
import { tryChoice } from "../turns/try-choice.ts";
import { type TurnApi, Turns } from "../turns/turn.ts";
import { prepareFolders, type SessionFolders } from "./folders.ts";
import { migrateFolder } from "./migrate-folders.ts";
import { PreviewSignIns } from "./test-users.ts";

/** A twin that has started while the user writes waits this long after their last keys. */
const WRITING_PAUSE_MS = 60_000;
const SIGN_IN_BROWSER_IDLE_MS = 15_000;

/** All sessions on a host share this context. */
export type HostContext = Pick<AppHost, "operatorNpm" | "indexes" | "provided" | "disk" | "packages"> & {
  settings: HostSettings;
  hostFolder: string;
  machine: Machine;
  browserPath: string | undefined;
  watchdog: Watchdog;
  capacity: Capacity;
};

type Deps = {
  api: TurnApi &
    BlobApi & {
      baseCommit(): Promise<string>;
      launchSettings(): Promise<LaunchSettings>;
    };
  emit(event: HostEvent): void;
  log: Logger;
};

/** Builds a session's components, opens its files, and closes them all. */
export class Workspace {
  readonly app: App;
  readonly twin: Twin;
  readonly data: DataStore;
  readonly signIns: PreviewSignIns;
  readonly preview: OpenPreview;
  readonly pages: Pages;
  readonly prefetcher: Prefetcher;
  readonly turns: Turns;
  readonly checks: ProjectChecks;
  readonly exports: Exports;
  readonly plainSite: PlainSiteFiles;
  readonly checkForExport: (order: CheckRequest, closed: AbortSignal) => ReturnType<typeof checkForExport>;
  readonly tryChoice: (order: TrialRequest, closed: AbortSignal) => Promise<TrialResult>;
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
  private readonly sourcePackages: SourcePackages;
  private readonly checking: CheckContext;
  private readonly signInBrowser: Checker;
  private readonly capacity: Capacity;
  private readonly agent: Agent;
  private readonly filesInPlace = Promise.withResolvers<void>();

  constructor(host: HostContext, folders: SessionFolders, { api, emit, log }: Deps) {
    const { machine, settings, operatorNpm, indexes, provided, disk, packages, capacity } = host;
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
      host: { isolation, operatorNpm, indexes, provided, disk, packages, egressAllow: settings.EGRESS_ALLOW },
      filesAt: (tree) => history.filesAt(tree),
      settings: () => api.launchSettings(),
      async base() {
        const commit = await api.baseCommit();
        return { commit, files: history.filesAt(commit), writeTo: (folder) => history.writeTo(folder, commit) };
      },
      folders,
      whenOpen,
      emit,
      onGeneration: () => void twin.stop(),
      guard,
      log,
    });
    const twin = new Twin({
      preview: app,
      folders: folders.twin,
      history,
      capacity,
      onNewData: () => prefetcher.cache.outdate(),
    });
    const redact = (text: string): string =>
      [app.server.logs, twin.server.logs, visitors, preview.views].reduce((rest, each) => each.redact(rest), text);
    const preview = new OpenPreview(
      (message) => history.head && emit({ type: "error_seen", commit: history.head, message: redact(message) }),
    );
    const checker = new Checker(isolation, host.browserPath, folders.browser);
    const fetchUsers = () => api.testUsers();
    const visitors: Visitors = new Visitors({ checker, twin, preview: app.server, fetchUsers });
    const pages = new Pages({ checker, twin, visitors, takesPictures: settings.CHECK_PICTURES, redact });
    const prefetcher: Prefetcher = new Prefetcher(pages, settings.CHECK_PAGES);
    const checking = { twin, pages, prefetcher, visitors, preview, redact };
    const source = new SourceFolder(git, folders.source);
    const lender = () => twin.lender();
    const sourcePackages = new SourcePackages(folders.source, lender);
    const trial = new ToolSandbox({ app, lender, git, guard, folder: folders.trial, layers: folders.layers });
    const checks = new ProjectChecks({ app, trial, baseCommit: () => api.baseCommit(), emit, log });
    this.exports = exportsOf(incoming, history, blobs);
    const tools = {
      exports: this.exports,
      disk,
      sourcePackages,
      generatedFiles: new GeneratedFiles(twin),
      trial,
      browserPath: host.browserPath,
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
      blobs,
      emit,
      log,
      copy: app.copy,
      downloads: folders.downloads.host,
      server: app.server,
    });
    this.signInBrowser = new Checker(isolation, host.browserPath, folders.browser, { idleMs: SIGN_IN_BROWSER_IDLE_MS });
    this.signIns = new PreviewSignIns({
      server: app.server,
      checker: this.signInBrowser,
      views: preview.views,
      data: this.data,
      fetchUsers,
      closed: this.closed.signal,
    });
    this.checkForExport = (order, closed) => checkForExport({ app, history, checks, guard }, order, closed);
    const trying = {
      app,
      history,
      checking,
      checks: settings.PROJECT_CHECKS ? checks : undefined,
      tests: () => api.tests(),
    };
    this.tryChoice = (order, closed) => tryChoice(trying, order, closed);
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
    this.twin = twin;
    this.checking = checking;
    this.sourcePackages = sourcePackages;
    this.capacity = capacity;
    this.preview = preview;
    this.pages = pages;
    this.prefetcher = prefetcher;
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

  changeData(action: DataAction, startingData?: StoredData) {
    return this.whenOpen.then(() => changeData(this.app, this.data, action, startingData));
  }

  /** Gets Codex, its files and the twin ready, and takes the "before" pictures, while the user is typing. */
  async prepare(where: ViewRef) {
    const { history, source, twin } = this;
    const view = await this.preview.views.viewFor(where);
    // A full host starts a twin only for a request that has been sent.
    if (twin.server.isWanted || !this.capacity.isFull) {
      const { head } = history;
      const inUse = twin.use(WRITING_PAUSE_MS);
      void Promise.all([twin.follow(head), this.checking.visitors.refresh()])
        .then(() => history.head === head && !this.turns.isRunning && this.prefetcher.prefetch(view, history.filesAt()))
        .catch(() => {})
        .finally(() => inUse[Symbol.dispose]());
    }
    await source.resetAhead(history.head);
    await this.agent.stopIfOutdated();
    await Promise.all([this.sourcePackages.link(), this.agent.warmUp(), this.projectBrief()]);
  }

  async recordTest({ visitor, view_id: viewId, ...draft }: JobInput<"record_test">, signal: AbortSignal) {
    const view = await this.preview.views.viewFor({ visitor, viewId });
    return recordTest(this.checking, { view, signal, files: this.history.filesAt() }, draft);
  }

  runChecks(commit: string) {
    if (this.runsChecks && commit === this.history.head) this.checks.startInBackground(commit);
  }

  /** `idle` resolves when the running turn has been rolled back. */
  async close(idle: () => Promise<void>) {
    this.filesInPlace.reject(new Error("The session was closed"));
    this.closed.abort();
    this.checks.stop();
    await Promise.all([this.app.server.close(), this.twin.stop()]);
    await idle();
    await Promise.all([this.trial.close(), this.twin.close(), this.signInBrowser.close()]);
    await Promise.all([this.agent.stop(), this.prefetcher.close(), this.app.copy.close(), this.git.close()]);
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
