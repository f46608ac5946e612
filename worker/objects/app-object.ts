import { DurableObject } from "cloudflare:workers";
import PQueue from "p-queue";
import { appNotFound } from "../apps/access.ts";
import { backUpObject } from "../backup/objects.ts";
import { audit } from "../db/audit-log.ts";
import { MINUTE_MS } from "../lib/time.ts";
import { migrateApp } from "../migrations/app-object.ts";
import type { Snapshot } from "../migrations/snapshot.ts";
import { describeDifference, labelledSettings } from "../projects/settings-audit.ts";
import { type SettingsChange, SettingsStore } from "../projects/settings-store.ts";
import { type KeptTest, MAX_TESTS } from "../protocol/api/acceptance-tests.ts";
import { isSameName, MAX_TEST_USERS } from "../protocol/api/apps.ts";
import type { SettingsForm } from "../protocol/api/asks.ts";
import { changedGuidance, type Guidance } from "../protocol/api/guidance.ts";
import type { ImportSource } from "../protocol/api/projects.ts";
import { AppError } from "../protocol/common/errors.ts";
import type { BlobRef, StoredData } from "../protocol/host/checkpoints.ts";
import type { ProjectSecrets } from "../protocol/host/launch.ts";
import type { Credentials, HostsTestUser } from "../protocol/host/test-users.ts";
import { type AppCopy, appValues, type Base } from "../storage/app-values.ts";
import { deleteAllBlobs } from "../storage/blobs.ts";
import { RetiredBlobs } from "../storage/retired-blobs.ts";

const MAX_MERGED_KEPT = 2_000;

type Imported = { source: ImportSource; root: string | null; base: Base; env: ProjectSecrets["env"] };

/**
 * Holds an app's settings and everything else that its sessions share. The starter and the demo have an app object too.
 * An import gives the app a name and members, which are stored in D1.
 */
export class AppObject extends DurableObject {
  private readonly appId = this.ctx.id.name ?? "";
  private readonly retired = new RetiredBlobs(this.ctx.storage);
  private readonly auditing = new PQueue({ concurrency: 1 });
  private readonly stored = appValues(this.ctx.storage.kv);
  private readonly store = new SettingsStore(this.ctx.storage.kv);
  /** Times are kept for each user, since one user's token may see a repository that another's cannot. */
  private readonly askedAt = new Map<string, number>();

  constructor(ctx: DurableObjectState, env: Cloudflare.Env) {
    super(ctx, env);
    migrateApp(ctx.storage.kv, this.appId);
  }

  /** Throws once the app is deleted, so that nothing is written afterwards. */
  private get app() {
    const info = this.stored.info.get();
    if (!info) throw appNotFound();
    return { ...this.stored, info, store: this.store };
  }

  create(seedId: string, copy?: AppCopy) {
    this.stored.info.set({ source: null, seedId });
    if (!copy) return;
    this.stored.guidance.set(copy.guidance);
    this.stored.settings.set(copy.settings);
    this.stored.secrets.sealed = copy.sealedSecrets;
  }

  copy(): AppCopy {
    const { guidance, settings, secrets } = this.app;
    return { guidance: guidance.get(), settings: settings.get(), sealedSecrets: secrets.sealed };
  }

  /** Makes an import the app's base. The first import also sets the app's source. This is idempotent. */
  async takeImport({ source, root, base, env }: Imported) {
    const { info, store } = this.app;
    if (!info.source) {
      store.startOver(root);
      this.stored.info.set({ ...info, source });
    }
    await this.auditing.add(() => store.addVariables(env));
    await this.setBase(base);
  }

  /** Throws unless the app has been imported. */
  async summary() {
    const { info, guidance, saved, apiKey, testUsers } = this.app;
    const base = this.app.base.get();
    if (!info.source || !base) throw appNotFound();
    const { at: testSignInAt, data: startingData } = saved.get() ?? {};
    const known = { source: info.source, base, guidance: guidance.get(), testSignInAt, startingData };
    return { ...known, testUsers: testUsers.get(), keyEnding: (await apiKey.get())?.key.slice(-4) };
  }

  async readSettings() {
    const { info, store } = this.app;
    return { ...(await store.readSettings()), ...info };
  }

  changeSettings(userId: string, change: SettingsChange) {
    return this.audited(userId, () => this.app.store.changeSettings(change));
  }

  grantForm(userId: string, form: SettingsForm, value: string | undefined) {
    return this.audited(userId, () => this.app.store.grantForm(form, value));
  }

  guidance() {
    return this.app.guidance.get();
  }

  async changeGuidance(userId: string, change: Partial<Guidance>): Promise<Guidance> {
    const { guidance } = this.app;
    await this.audited(userId, () => guidance.set(changedGuidance(guidance.get(), change)));
    return guidance.get();
  }

  async setBase(next: Base) {
    const replaced = this.app.base.get()?.checkpoint.bundle;
    this.app.base.set(next);
    await this.replaceFile(replaced, next.checkpoint.bundle);
  }

  /** A repository's latest code is its head, and a zip's is its base. */
  latest() {
    const { head, base, info } = this.app;
    return { head: head.get(), zipBase: info.source?.kind === "zip" ? base.get() : undefined };
  }

  noteHead(commit: string | null) {
    this.app.head.set(commit);
  }

  /** Returns the branch to poll, or undefined for a zip or if this user has polled within the last minute. */
  branchToAsk(userId: string) {
    const { url, branch } = this.app.info.source ?? {};
    if (!url || Date.now() - (this.askedAt.get(userId) ?? 0) < MINUTE_MS) return undefined;
    this.askedAt.set(userId, Date.now());
    return { url, branch };
  }

  async apiKey() {
    return (await this.app.apiKey.get())?.key;
  }

  async setApiKey(key: string | null, givenBy: string) {
    const sealed = key === null ? undefined : await this.app.apiKey.seal({ key, givenBy });
    await this.audited(givenBy, () => {
      this.app.apiKey.sealed = sealed;
    });
  }

  /** Removes the app's key if this user gave it, and returns whether they did. */
  async forgetKeyOf(userId: string) {
    const isTheirs = (await this.stored.apiKey.get())?.givenBy === userId;
    if (!isTheirs) return false;
    await this.auditing.add(() => this.stored.apiKey.clear());
    await audit(
      { appId: this.appId },
      userId,
      "setting",
      "no longer pays: the team's API key was theirs, and is removed",
    );
    return true;
  }

  tests() {
    return this.app.tests.get();
  }

  changeTests(added: KeptTest[], retired: string[]) {
    const { tests } = this.app;
    const gone = new Set([...retired, ...added.map(({ id }) => id)]);
    tests.set([...tests.get().filter(({ id }) => !gone.has(id)), ...added].slice(-MAX_TESTS));
  }

  mergedWork() {
    return this.app.merged.get();
  }

  noteMerged(commits: string[], reverted: string[], seenAt: number) {
    const { merged } = this.app;
    const others = merged.get().filter(({ commit }) => !commits.includes(commit) && !reverted.includes(commit));
    merged.set([...others, ...commits.map((commit) => ({ commit, seenAt }))].slice(-MAX_MERGED_KEPT));
  }

  testUsers() {
    return this.app.testUsers.get();
  }

  startingData() {
    return this.app.saved.get()?.data;
  }

  async testUsersWithCredentials(): Promise<HostsTestUser[]> {
    const { testUsers, credentialsOf } = this.app;
    const opening = testUsers.get().map(async ({ id, name }) => {
      const credentials = await credentialsOf(id).get();
      return credentials ? [{ ...credentials, id, name }] : [];
    });
    return (await Promise.all(opening)).flat();
  }

  /** A user who replaces one of the same name gets a new id, so that no consent to the old one carries over. */
  saveTestUser(userId: string, name: string, credentials: Credentials, data: StoredData | undefined) {
    return this.audited(userId, async () => {
      const user = { id: crypto.randomUUID(), name, signs_in_afresh: credentials.steps !== undefined };
      const sealed = await this.app.credentialsOf(user.id).seal(credentials);
      const { testUsers, credentialsOf, saved } = this.app;
      const users = testUsers.get();
      const old = users.find((other) => isSameName(other.name, name));
      if (!old && users.length >= MAX_TEST_USERS)
        throw new AppError("conflict", `The app has ${MAX_TEST_USERS} test users already. Forget one first.`);
      const replaced = saved.get()?.data?.file;
      if (old) credentialsOf(old.id).clear();
      credentialsOf(user.id).sealed = sealed;
      testUsers.set(old ? users.with(users.indexOf(old), user) : [...users, user]);
      saved.set({ at: Date.now(), data });
      await this.replaceFile(replaced, data?.file);
    });
  }

  hasTestUsers(): boolean {
    return this.app.testUsers.get().length > 0;
  }

  /** Without a name it forgets them all. The starting data goes with the last. */
  forgetTestUsers(userId: string, name: string | undefined) {
    return this.audited(userId, async () => {
      const { testUsers, credentialsOf, saved } = this.app;
      const { gone = [], kept = [] } = Object.groupBy(testUsers.get(), (user) =>
        name === undefined || isSameName(user.name, name) ? "gone" : "kept",
      );
      for (const { id } of gone) credentialsOf(id).clear();
      testUsers.set(kept);
      if (kept.length > 0) return;
      const data = saved.get()?.data;
      saved.set(undefined);
      await this.replaceFile(data?.file, undefined);
    });
  }

  backUp() {
    return backUpObject(this.ctx, "app", this.appId);
  }

  async restore(snapshot: Snapshot) {
    if (this.stored.info.get()) return;
    this.storeValues(snapshot.values);
    migrateApp(this.ctx.storage.kv, this.appId);
  }

  /** This method and the next are for migrations, which must not depend on the methods above. */
  storedValues() {
    return [...this.ctx.storage.kv.list()];
  }

  storeValues(values: [string, unknown][]) {
    for (const [name, value] of values) this.ctx.storage.kv.put(name, value);
  }

  async erase() {
    await this.ctx.storage.deleteAll();
    await deleteAllBlobs({ appId: this.appId });
  }

  override alarm() {
    return this.retired.sweep();
  }

  /** Changes take turns, so that the log has each under the right name. */
  private audited(userId: string, change: () => unknown): Promise<void> {
    return this.auditing.add(async () => {
      const before = await labelledSettings(this.app);
      await change();
      const text = describeDifference(before, await labelledSettings(this.app));
      if (text) await audit({ appId: this.appId }, userId, "setting", text);
    });
  }

  private async replaceFile(old: BlobRef | undefined, next: BlobRef | undefined) {
    const owner = { appId: this.appId };
    if (next) this.retired.keep(owner, next);
    if (old && old.id !== next?.id) await this.retired.add(owner, old);
  }
}
