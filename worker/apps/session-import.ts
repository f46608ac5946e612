import { eq } from "drizzle-orm";
import PQueue from "p-queue";
import * as z from "zod";
import { db } from "../db/client.ts";
import { appMembers, apps, sessions } from "../db/schema.ts";
import { requireMaker } from "../db/sessions.ts";
import type { ServerControl } from "../host/server-control.ts";
import { AppError } from "../protocol/common/errors.ts";
import { Checkpoint } from "../protocol/host/checkpoints.ts";
import { EnvVariables } from "../protocol/host/launch.ts";
import { ImportedProject } from "../protocol/host/turns.ts";
import type { Clients } from "../sockets/clients.ts";
import { copyBlob } from "../storage/blobs.ts";
import { Stored } from "../storage/stored.ts";
import { appObject } from "../storage/stubs.ts";
import type { TurnQueue } from "../storage/turn-queue.ts";
import { Sealed } from "../storage/vault.ts";
import { membershipsOf } from "./access.ts";
import { nameApp } from "./naming.ts";

const Secrets = z.object({ git_token: z.string().optional(), env: EnvVariables.default({}) });

/** Describes an import that has become the session's version. `appId` names an app that it may be a newer copy of. */
const RecordedImport = ImportedProject.extend({
  checkpoint: Checkpoint,
  title: z.string(),
  fileName: z.string().optional(),
  appId: z.string().optional(),
});
type RecordedImport = z.infer<typeof RecordedImport>;

type Deps = {
  sessionId: string;
  appId: Stored<string>;
  queue: Pick<TurnQueue, "runningTask">;
  server: Pick<ServerControl, "control" | "showImport">;
  clients: Pick<Clients, "toChat">;
};

/** Keeps an import's secrets while the import runs, and then creates its app. */
export class SessionImport {
  private readonly secrets;
  private readonly recorded;
  private readonly finishing = new PQueue({ concurrency: 1 });
  private isClosed = false;

  constructor(
    kv: SyncKvStorage,
    private readonly deps: Deps,
  ) {
    this.secrets = new Sealed(kv, "import-token", Secrets);
    this.recorded = new Stored(kv, "unfinished-import", RecordedImport.optional());
  }

  /** Returns a function to call once the import is accepted, so a refused import cannot replace another's token. */
  async sealToken(gitToken: string | undefined): Promise<() => void> {
    const sealed = await this.secrets.seal({ git_token: gitToken, env: {} });
    return () => {
      this.secrets.sealed = sealed;
    };
  }

  async tokenFor(url: string): Promise<string | undefined> {
    const task = this.deps.queue.runningTask();
    const isFetching = task?.type === "import" && task.request.kind === "git" && task.request.url === url;
    return isFetching ? (await this.secrets.get())?.git_token : undefined;
  }

  /** Holds the variables of a zip's .env files, which reach the app only if the import succeeds. */
  async keepVariables(env: Record<string, string>) {
    const sealed = await this.secrets.seal({ env });
    if (this.deps.queue.runningTask()?.type !== "import")
      throw new AppError("conflict", "No import is under way in this session.");
    this.secrets.sealed = sealed;
  }

  abandon(error: string) {
    this.secrets.clear();
    this.deps.server.showImport({ error });
  }

  /** Runs in the transaction that records the version, so that the app is created whatever fails afterwards. */
  record(imported: RecordedImport) {
    this.recorded.set(imported);
  }

  /** Hands a recorded import to its app and restarts the server. It is idempotent, and the alarm retries it. */
  async finish(): Promise<void> {
    if (!this.recorded.get()) return;
    await this.finishing.add(async () => {
      const imported = this.recorded.get();
      if (!imported || this.isClosed) return;
      const { appId, server, clients } = this.deps;
      appId.set(await this.makeApp(imported));
      this.recorded.set(undefined);
      this.secrets.clear();
      server.control("restart");
      server.showImport({});
      clients.toChat({ type: "session_changed", data: {} });
    });
  }

  /** Call this before the session's storage is deleted. */
  close() {
    this.isClosed = true;
    return this.finishing.onIdle();
  }

  private async makeApp(imported: RecordedImport): Promise<string> {
    const { sessionId } = this.deps;
    const { source, root, checkpoint, title, fileName, name: projectName } = imported;
    const { maker, session } = await requireMaker(sessionId);
    const memberships = await membershipsOf(maker.id);
    const joined = memberships.find(({ app, role }) => app.id === imported.appId && role === "owner")?.app.id;
    const appId = joined && (await isCopyOf(joined, imported)) ? joined : sessionId;

    await copyBlob(sessionId, { appId }, checkpoint.bundle);
    const { env = {} } = (await this.secrets.get()) ?? {};
    await appObject(appId).takeImport({ source, root, env, base: { checkpoint, title } });
    const listSession = db().update(sessions).set({ appId }).where(eq(sessions.id, sessionId));
    if (appId !== sessionId) {
      await listSession;
      return appId;
    }
    const taken = memberships.map(({ app }) => app.name);
    const name = nameApp({ url: source.url, session, fileName, projectName }, taken);
    const now = Date.now();
    await db().batch([
      db().insert(apps).values({ id: appId, name, createdAt: now }).onConflictDoNothing(),
      db().insert(appMembers).values({ appId, userId: maker.id, role: "owner", joinedAt: now }).onConflictDoNothing(),
      listSession,
    ]);
    return appId;
  }
}

/** A repository must match in URL, branch and folder. For a zip, the user's word is the only evidence. */
async function isCopyOf(appId: string, { source, root }: RecordedImport): Promise<boolean> {
  const { source: own, open } = await appObject(appId).readSettings();
  const isSameFolder = root === null || root === open.root;
  return own?.kind === source.kind && own.url === source.url && own.branch === source.branch && isSameFolder;
}
