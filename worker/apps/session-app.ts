import { and, eq, ne } from "drizzle-orm";
import PQueue from "p-queue";
import { authorOf } from "../db/access.ts";
import { db } from "../db/client.ts";
import { appMembers, apps, sessions } from "../db/schema.ts";
import { requireMaker, sessionIdsOfApp } from "../db/sessions.ts";
import { inBackground, logError } from "../lib/log.ts";
import type { Checkpoint } from "../protocol/checkpoints.ts";
import { AppError } from "../protocol/errors.ts";
import { changedGuidance, type Guidance } from "../protocol/guidance.ts";
import { MAX_TITLE_CHARS } from "../protocol/limits.ts";
import type { ImportSource } from "../protocol/projects.ts";
import { copyBlob } from "../storage/blobs.ts";
import type { MessageLog } from "../storage/message-log.ts";
import { copyOfProject, pasteProject, projectValues } from "../storage/project-values.ts";
import { type AppLink, sessionValues } from "../storage/session-values.ts";
import { appObject, sessionObject } from "../storage/stubs.ts";
import type { TurnQueue } from "../storage/turn-queue.ts";
import type { VersionHistory } from "../storage/version-history.ts";
import { setBase, setBaseTo } from "./starting-point.ts";

const LATEST = "The repository's latest commit";

type Parts = {
  sessionId: string;
  history: Pick<VersionHistory, "lastImport" | "project" | "upTo" | "attributeAll">;
  log: Pick<MessageLog, "attributeAll">;
  queue: Pick<TurnQueue, "hasImport">;
};

const nameOf = ({ url }: ImportSource) =>
  url
    ?.split("/")
    .findLast(Boolean)
    ?.replace(/\.git$/, "")
    .slice(0, MAX_TITLE_CHARS);

/** The app that a session belongs to. The session's last import makes it, and hands it that project's settings. */
export class SessionApp {
  private readonly values;
  // Making an app waits for D1 and R2, and settings must not change while they move.
  private readonly oneAtATime = new PQueue({ concurrency: 1 });
  private isClosed = false;

  constructor(
    private readonly kv: SyncKvStorage,
    private readonly parts: Parts,
  ) {
    this.values = sessionValues(kv);
  }

  get link(): AppLink | undefined {
    return this.values.app.get();
  }

  /** The app's id, if this project is the app's. */
  async idOf(project = this.parts.history.project()): Promise<string | undefined> {
    if (this.isDue) await this.settle();
    return this.link?.project === project ? this.link.id : undefined;
  }

  /** Safe to repeat. After a failure the session works on by itself, and the next call tries again. */
  settle(): Promise<void> {
    const { sessionId, queue } = this.parts;
    return this.oneAtATime.add(async () => {
      if (this.isClosed) return;
      try {
        while (this.isDue) await this.makeApp();
        const isUnsettled = queue.hasImport();
        await db().update(sessions).set({ isUnsettled }).where(eq(sessions.id, sessionId));
      } catch (error) {
        logError("Could not make a session's app", error, { sessionId });
      }
    });
  }

  settleSoon() {
    inBackground(this.parts.sessionId, this.settle());
  }

  /** An import takes the session to a new app, and so away from a team. */
  async admitImport(byUserId: string) {
    const { link } = this;
    const others = link && and(eq(appMembers.appId, link.id), ne(appMembers.userId, byUserId));
    if (others && (await db().$count(appMembers, others)) > 0)
      throw new AppError("conflict", "This session is part of your team's app. Import the project into a new session.");
  }

  async guidance(): Promise<Guidance> {
    if (this.isDue) await this.settle();
    return this.link ? (await appObject(this.link.id).summary()).guidance : this.values.guidance.get();
  }

  async changeGuidance(change: Partial<Guidance>): Promise<Guidance> {
    if (this.isDue) await this.settle();
    if (this.link) return appObject(this.link.id).changeGuidance(change);
    this.values.guidance.set(changedGuidance(this.values.guidance.get(), change));
    return this.values.guidance.get();
  }

  async restartOthers(appId: string) {
    await restartSessions(appId, this.parts.sessionId);
  }

  startedFromLatest(checkpoint: Checkpoint) {
    this.withApp((from) => setBase(from, checkpoint, LATEST));
  }

  /** For a private repository, an update may be the only way in which new commits arrive. */
  updatedTo(commit: string) {
    this.withApp(async (from) => {
      await appObject(from.appId).noteHead(commit);
      await setBaseTo(from, commit, LATEST);
    });
  }

  /** Before the session's storage is deleted. */
  async close() {
    this.isClosed = true;
    await this.oneAtATime.onIdle();
    const halfMade = this.values.newAppId.get();
    if (halfMade && (await db().$count(apps, eq(apps.id, halfMade))) === 0) await appObject(halfMade).erase(halfMade);
  }

  private get isDue(): boolean {
    return !this.isClosed && (this.parts.history.lastImport() ?? 0) > (this.link?.project ?? 0);
  }

  private withApp(work: (from: { sessionId: string; appId: string }) => Promise<void>) {
    const { sessionId } = this.parts;
    inBackground(
      sessionId,
      this.idOf().then((appId) => (appId ? work({ sessionId, appId }) : undefined)),
    );
  }

  private async makeApp() {
    const { sessionId, history, log } = this.parts;
    const imported = history.upTo(history.lastImport()).at(-1);
    if (!imported) return;
    const { id: project, checkpoint, title, origin } = imported;
    const [earlier, id, now] = [this.link, this.values.newAppId.get() ?? crypto.randomUUID(), Date.now()];
    this.values.newAppId.set(id);

    const { maker, session } = await requireMaker(sessionId);
    const left = earlier && (await appObject(earlier.id).copyOut());
    const source = origin.source ?? { kind: "zip" };
    await copyBlob(sessionId, { appId: id }, checkpoint.bundle);
    await appObject(id).create({
      info: { source, seedId: sessionId },
      base: { checkpoint, title },
      guidance: left?.guidance ?? this.values.guidance.get(),
      settings: copyOfProject(this.kv, project),
    });
    const members = earlier
      ? await db().select().from(appMembers).where(eq(appMembers.appId, earlier.id))
      : [{ userId: maker.id, role: "owner" as const, joinedAt: now }];
    await db().batch([
      db()
        .insert(apps)
        .values({ id, name: nameOf(source) ?? session.title, createdAt: now })
        .onConflictDoNothing(),
      db()
        .insert(appMembers)
        .values(members.map((member) => ({ ...member, appId: id })))
        .onConflictDoNothing(),
      db().update(sessions).set({ appId: id }).where(eq(sessions.id, sessionId)),
    ]);

    // The earlier project's versions can still be restored here, and need their settings.
    if (earlier && left) pasteProject(this.kv, { ...left.settings, id: earlier.project });
    // Until now the session had one user, under whatever name.
    if (!earlier) for (const record of [log, history]) record.attributeAll(authorOf(maker));
    projectValues(this.kv, project).secrets.clear();
    this.values.app.set({ id, project });
    this.values.newAppId.set(undefined);
  }
}

/** After a change of the app's settings. A session that sleeps reads them when it wakes. */
export async function restartSessions(appId: string, exceptId?: string) {
  const ids = (await sessionIdsOfApp(appId)).filter((id) => id !== exceptId);
  await Promise.allSettled(ids.map((id) => sessionObject(id).restartIfLive()));
}
