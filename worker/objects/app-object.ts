import { DurableObject } from "cloudflare:workers";
import { appNotFound } from "../apps/access.ts";
import { MINUTE_MS } from "../lib/time.ts";
import { type SettingsChange, SettingsStore } from "../projects/settings-store.ts";
import type { Form } from "../protocol/asks.ts";
import type { BlobRef, StoredData } from "../protocol/checkpoints.ts";
import { changedGuidance, type Guidance } from "../protocol/guidance.ts";
import { type AppInfo, appValues, type Base, type TestSignIn } from "../storage/app-values.ts";
import { deleteAllBlobs, deleteBlob } from "../storage/blobs.ts";
import { copyOfProject, type ProjectCopy, pasteProject } from "../storage/project-values.ts";

/** An app is one project. */
const PROJECT = 1;

/** Holds what an app's sessions share. Its name and its members are in D1. */
export class AppObject extends DurableObject {
  private readonly stored = appValues(this.ctx.storage.kv);
  private readonly store = new SettingsStore(this.ctx.storage.kv, PROJECT);
  /** By user, since one's token may see a repository that another's does not. */
  private readonly askedAt = new Map<string, number>();

  /** Nothing may be written after deletion. */
  private get app() {
    const info = this.stored.info.get();
    if (!info) throw appNotFound();
    return { ...this.stored, info, settings: this.store };
  }

  create({ info, base, guidance, settings }: { info: AppInfo; base: Base; guidance: Guidance; settings: ProjectCopy }) {
    this.stored.info.set(info);
    this.stored.base.set(base);
    this.stored.guidance.set(guidance);
    pasteProject(this.ctx.storage.kv, { ...settings, id: PROJECT });
  }

  async summary() {
    const { info, base, guidance, saved, apiKey } = this.app;
    const { at: testSignInAt, data: startingData } = saved.get() ?? {};
    const known = { ...info, base: base.get(), guidance: guidance.get(), testSignInAt, startingData };
    return { ...known, keyEnding: (await apiKey.get())?.key.slice(-4) };
  }

  copyOut() {
    return { guidance: this.app.guidance.get(), settings: copyOfProject(this.ctx.storage.kv, PROJECT) };
  }

  async readSettings() {
    const { info, settings } = this.app;
    return { ...(await settings.readSettings()), ...info };
  }

  changeSettings(change: SettingsChange) {
    return this.app.settings.changeSettings(change);
  }

  grantForm(form: Form, value: string | undefined) {
    return this.app.settings.grantForm(form, value);
  }

  changeGuidance(change: Partial<Guidance>): Guidance {
    const { guidance } = this.app;
    guidance.set(changedGuidance(guidance.get(), change));
    return guidance.get();
  }

  async setBase(appId: string, next: Base) {
    const replaced = this.app.base.get().checkpoint.bundle;
    this.app.base.set(next);
    await this.retire(appId, replaced);
  }

  head() {
    return this.app.head.get();
  }

  noteHead(commit: string | null) {
    this.app.head.set(commit);
  }

  /** Undefined for a zip, and if this user has asked within a minute. */
  branchToAsk(userId: string) {
    const { url, branch } = this.app.info.source;
    if (!url || Date.now() - (this.askedAt.get(userId) ?? 0) < MINUTE_MS) return undefined;
    this.askedAt.set(userId, Date.now());
    return { url, branch };
  }

  async apiKey() {
    return (await this.app.apiKey.get())?.key;
  }

  async setApiKey(key: string | null, givenBy: string) {
    const sealed = key === null ? undefined : await this.app.apiKey.seal({ key, givenBy });
    this.app.apiKey.sealed = sealed;
  }

  /** False if the key was not theirs. */
  async forgetKeyOf(userId: string) {
    const isTheirs = (await this.stored.apiKey.get())?.givenBy === userId;
    if (isTheirs) this.stored.apiKey.clear();
    return isTheirs;
  }

  testSignIn() {
    return this.app.testSignIn.get();
  }

  async setTestSignIn(appId: string, next?: { signIn: TestSignIn; data: StoredData | undefined }) {
    const sealed = next && (await this.app.testSignIn.seal(next.signIn));
    const { testSignIn, saved } = this.app;
    const replaced = saved.get()?.data?.file;
    testSignIn.sealed = sealed;
    saved.set(next && { at: Date.now(), data: next.data });
    if (replaced) await (next ? this.retire(appId, replaced) : deleteBlob({ appId }, replaced));
  }

  async erase(appId: string) {
    await this.ctx.storage.deleteAll();
    await deleteAllBlobs({ appId });
  }

  private async retire(appId: string, blob: BlobRef) {
    const earlier = this.app.retired.get();
    this.app.retired.set(blob);
    if (earlier) await deleteBlob({ appId }, earlier);
  }
}
