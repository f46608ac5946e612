import { RpcTarget } from "cloudflare:workers";
import { eq } from "drizzle-orm";
import { db } from "../db/client.ts";
import { apps } from "../db/schema.ts";
import { sessionIdsOfApp } from "../db/sessions.ts";
import type { HostJobs } from "../host/jobs.ts";
import { inBackground } from "../lib/log.ts";
import { presentSettings, type SettingsChange } from "../projects/settings-store.ts";
import { MAX_TEST_SIGN_IN_BYTES } from "../protocol/api/apps.ts";
import type { SettingsForm } from "../protocol/api/asks.ts";
import type { Guidance } from "../protocol/api/guidance.ts";
import { AppError } from "../protocol/common/errors.ts";
import type { Checkpoint } from "../protocol/host/checkpoints.ts";
import type { LaunchSettings } from "../protocol/host/launch.ts";
import type { AdoptedSetUp } from "../protocol/host/set-up.ts";
import type { CaptureRequest, SignInRequest } from "../protocol/host/test-users.ts";
import { copyBlob, deleteBlob } from "../storage/blobs.ts";
import type { Stored } from "../storage/stored.ts";
import { appObject, facetOf } from "../storage/stubs.ts";
import type { TurnQueue } from "../storage/turn-queue.ts";
import type { SessionImport } from "./session-import.ts";

const LATEST = "The repository's latest commit";

type Deps = {
  sessionId: string;
  appId: Stored<string>;
  queue: Pick<TurnQueue, "running" | "runningTask">;
  importing: Pick<SessionImport, "finish">;
  jobs: Pick<HostJobs, "run">;
};

/** Connects a session to its app, which keeps the settings and the notes. */
export class SessionApp extends RpcTarget {
  constructor(private readonly deps: Deps) {
    super();
  }

  /** Returns the app's id, after waiting for a just-finished import to reach the app. */
  async id(): Promise<string> {
    await this.deps.importing.finish();
    return this.deps.appId.get();
  }

  async object() {
    return appObject(await this.id());
  }

  async guidance(): Promise<Guidance> {
    return (await this.object()).guidance();
  }

  async changeGuidance(userId: string, change: Partial<Guidance>): Promise<Guidance> {
    return (await this.object()).changeGuidance(userId, change);
  }

  async settings() {
    const settings = await (await this.object()).readSettings();
    return presentSettings(settings, settings.source);
  }

  /** Generated secrets derive from `seedId`. */
  async launchSettings(): Promise<LaunchSettings & { seedId: string }> {
    const id = await this.id();
    const { open, secrets, source, seedId } = await appObject(id).readSettings();
    return { ...open, ...secrets, source, seedId, app_id: source ? id : undefined };
  }

  async changeSettings(userId: string, change: SettingsChange) {
    await (await this.object()).changeSettings(userId, change);
    await restartSessions(await this.id(), this.deps.sessionId);
  }

  async grant(userId: string, form: SettingsForm, value: string | undefined) {
    await (await this.object()).grantForm(userId, form, value);
    await restartSessions(await this.id(), this.deps.sessionId);
  }

  /** Saves the settings that Codex found. The owner's variables win, including those entered meanwhile. */
  async adoptSetUp({ variables, test_user, ...found }: AdoptedSetUp) {
    const { queue } = this.deps;
    const userId = queue.running()?.author.id;
    if (!userId || queue.runningTask()?.type !== "set_up") throw new AppError("conflict", "No set-up is under way.");
    const { env } = await this.launchSettings();
    await this.changeSettings(userId, { ...found, variables: { ...variables, ...env } });
    const appId = await this.id();
    // A team's own test users come with their starting data, which another would replace.
    if (!test_user || (await appObject(appId).hasTestUsers())) return;
    const { name, ...credentials } = test_user;
    await appObject(appId).saveTestUser(userId, name, credentials, undefined);
  }

  startedFromLatest(checkpoint: Checkpoint) {
    inBackground(this.deps.sessionId, this.setBase(checkpoint, LATEST));
  }

  /** Moves the app's base too, because an update may be the only way that a private repository's commits arrive. */
  updatedTo(commit: string) {
    const noting = this.object().then((app) => app.noteHead(commit));
    inBackground(
      this.deps.sessionId,
      noting.then(() => this.setBaseTo(commit, LATEST)),
    );
  }

  /** Makes new changes start from this commit, which the session's host must have. */
  async setBaseTo(commit: string, title: string) {
    const checkpoint = await this.deps.jobs.run("bundle", { commit });
    await this.setBase(checkpoint, title).finally(() => deleteBlob(this.deps.sessionId, checkpoint.bundle));
  }

  /** Saves a member's sign-in from their preview, together with the app data that it depends on. */
  async saveTestUser(name: string, request: CaptureRequest) {
    const { sessionId, jobs } = this.deps;
    const appId = await this.id();
    const { data, ...signIn } = await jobs.run("capture_sign_in", request);
    try {
      if (!signIn.storage.isWhole || new Blob([JSON.stringify(signIn)]).size > MAX_TEST_SIGN_IN_BYTES) {
        const limit = `${MAX_TEST_SIGN_IN_BYTES / 1024 ** 2} MB`;
        throw new AppError(
          "too_large",
          `The page has stored more than ${limit} in your browser, which is too much to save.`,
        );
      }
      if (data) await copyBlob(sessionId, { appId }, data.file);
      await appObject(appId).saveTestUser(request.visitor, name, signIn, data);
    } finally {
      if (data) await deleteBlob(sessionId, data.file);
    }
  }

  signIn(request: SignInRequest) {
    return this.deps.jobs.run("sign_in", request);
  }

  /** An app that is listed in D1 outlives its sessions. An unlisted app is erased with the session of the same id. */
  async eraseIfUnlisted() {
    const { sessionId } = this.deps;
    if ((await db().$count(apps, eq(apps.id, sessionId))) === 0) await appObject(sessionId).erase();
  }

  /** The checkpoint must be self-contained, which means that its bundle holds the whole ancestry. */
  private async setBase(checkpoint: Checkpoint, title: string) {
    const appId = await this.id();
    await copyBlob(this.deps.sessionId, { appId }, checkpoint.bundle);
    await appObject(appId).setBase({ checkpoint, title });
  }
}

/** Restarts the app's live sessions after a settings change. A sleeping session reads the settings when it wakes. */
export async function restartSessions(appId: string, exceptId?: string) {
  const ids = (await sessionIdsOfApp(appId)).filter((id) => id !== exceptId);
  await Promise.allSettled(ids.map((id) => facetOf(id, "server").restartIfLive()));
}
