import { eq } from "drizzle-orm";
import { db } from "../db/client.ts";
import { apps } from "../db/schema.ts";
import { sessionIdsOfApp } from "../db/sessions.ts";
import { inBackground } from "../lib/log.ts";
import { presentSettings, type SettingsChange } from "../projects/settings-store.ts";
import type { Form } from "../protocol/asks.ts";
import type { Checkpoint } from "../protocol/checkpoints.ts";
import { AppError } from "../protocol/errors.ts";
import type { LaunchSettings } from "../protocol/launch.ts";
import type { FoundSetUp } from "../protocol/set-up.ts";
import type { Stored } from "../storage/stored.ts";
import { appObject, sessionObject } from "../storage/stubs.ts";
import type { TurnQueue } from "../storage/turn-queue.ts";
import type { SessionImport } from "./session-import.ts";
import { setBase, setBaseTo } from "./starting-point.ts";

const LATEST = "The repository's latest commit";

type Deps = {
  sessionId: string;
  appId: Stored<string>;
  queue: Pick<TurnQueue, "runningTask">;
  importing: Pick<SessionImport, "finish">;
};

/** A session's way to its app, which keeps the settings and the notes. */
export class SessionApp {
  constructor(private readonly deps: Deps) {}

  /** Waits until an import that has just ended has reached the app. */
  async id(): Promise<string> {
    await this.deps.importing.finish();
    return this.deps.appId.get();
  }

  async object() {
    return appObject(await this.id());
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

  async changeSettings(change: SettingsChange) {
    await (await this.object()).changeSettings(change);
    await restartSessions(await this.id(), this.deps.sessionId);
  }

  async grant(form: Form, value: string | undefined) {
    await (await this.object()).grantForm(form, value);
    await restartSessions(await this.id(), this.deps.sessionId);
  }

  /** Saves what Codex has found. The owner's variables stay, also those that were entered meanwhile. */
  async adoptSetUp({ variables, ...found }: FoundSetUp) {
    if (this.deps.queue.runningTask()?.type !== "set_up") throw new AppError("conflict", "No set-up is under way.");
    const { env } = await this.launchSettings();
    await this.changeSettings({ ...found, variables: { ...variables, ...env } });
  }

  startedFromLatest(checkpoint: Checkpoint) {
    this.inBackground((from) => setBase(from, checkpoint, LATEST));
  }

  /** For a private repository, an update may be the only way in which new commits arrive. */
  updatedTo(commit: string) {
    this.inBackground(async (from) => {
      await appObject(from.appId).noteHead(commit);
      await setBaseTo(from, commit, LATEST);
    });
  }

  /** An app that is listed outlives its sessions. One that is not goes with the session whose id it has. */
  async eraseIfUnlisted() {
    const { sessionId } = this.deps;
    if ((await db().$count(apps, eq(apps.id, sessionId))) === 0) await appObject(sessionId).erase(sessionId);
  }

  private inBackground(work: (from: { sessionId: string; appId: string }) => Promise<void>) {
    const { sessionId } = this.deps;
    inBackground(
      sessionId,
      this.id().then((appId) => work({ sessionId, appId })),
    );
  }
}

/** Follows a change of the app's settings. A session that sleeps reads them when it wakes. */
export async function restartSessions(appId: string, exceptId?: string) {
  const ids = (await sessionIdsOfApp(appId)).filter((id) => id !== exceptId);
  await Promise.allSettled(ids.map((id) => sessionObject(id).restartIfLive()));
}
