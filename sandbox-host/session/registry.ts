import { readdir, readFile, rm } from "node:fs/promises";
import { setTimeout } from "node:timers/promises";
import { AppError } from "../../worker/protocol/errors.ts";
import type { Attach } from "../../worker/protocol/host.ts";
import type { Machine } from "../isolation/probe.ts";
import { log } from "../log.ts";
import { sessionFolders, sessionsFolder } from "./folders.ts";
import { HostSession } from "./host-session.ts";
import { WorkerApi } from "./worker-api.ts";

const DIAL_TIMEOUT_MS = 10_000;

type Options = { hostFolder: string; publicUrl: string; machine: Machine };

/** The sessions that are live on this host. */
export class Registry {
  private readonly options: Options;
  private readonly live = new Map<string, HostSession>();
  /** The last pending step of each session. An old run must be gone before a new one uses its folder. */
  private readonly steps = new Map<string, Promise<unknown>>();

  constructor(options: Options) {
    this.options = options;
  }

  get(id: string): HostSession | undefined {
    return this.live.get(id);
  }

  async attach(id: string, { token, runId }: Attach) {
    const session = await this.inOrder(id, async () => {
      const held = this.live.get(id);
      if (held?.runId === runId) return held;
      await this.closeNow(id);
      return this.create(id, token);
    });
    const timedOut = setTimeout(DIAL_TIMEOUT_MS, true, { ref: false });
    if (await Promise.race([session.connect(token), timedOut])) {
      throw new AppError("host_unavailable", "The sandbox host cannot reach the app at its PUBLIC_URL.");
    }
  }

  erase(id: string): Promise<void> {
    return this.inOrder(id, async () => {
      await this.closeNow(id);
      await rm(sessionFolders(this.options.hostFolder, id).root, { recursive: true, force: true });
    });
  }

  /** Removes the folders of sessions that were deleted while this host could not be told. */
  async sweep(signal: AbortSignal) {
    const { hostFolder, publicUrl } = this.options;
    for (const id of await readdir(sessionsFolder(hostFolder))) {
      const token = await readFile(sessionFolders(hostFolder, id).leaseFile, "utf8").catch(() => undefined);
      if (!token || this.live.has(id)) continue;
      const answer = await new WorkerApi(publicUrl, token, signal).request("GET", "/lease").catch((error) => error);
      if (answer instanceof AppError && answer.code === "session_not_found") await this.erase(id);
    }
  }

  async closeAll() {
    await Promise.allSettled(this.steps.values());
    await Promise.all([...this.live.keys()].map((id) => this.inOrder(id, () => this.closeNow(id))));
  }

  private async create(id: string, token: string): Promise<HostSession> {
    const { hostFolder, publicUrl, machine } = this.options;
    const onDismissed = (reason: "deleted" | "released") => {
      const leave = () => this.inOrder(id, async () => this.live.get(id) === session && this.closeNow(id));
      (reason === "deleted" ? this.erase(id) : leave()).catch((err) =>
        log.error({ err, sessionId: id }, "Could not close a session"),
      );
    };
    const session = new HostSession({
      id,
      token,
      publicUrl,
      machine,
      folders: sessionFolders(hostFolder, id),
      onDismissed,
    });
    await session.rememberLease();
    this.live.set(id, session);
    return session;
  }

  private async closeNow(id: string) {
    const session = this.live.get(id);
    this.live.delete(id);
    await session?.close();
  }

  private inOrder<Result>(id: string, step: () => Promise<Result>): Promise<Result> {
    const result = (this.steps.get(id) ?? Promise.resolve()).then(step);
    const settled: Promise<unknown> = Promise.allSettled([result]).then(
      () => this.steps.get(id) === settled && this.steps.delete(id),
    );
    this.steps.set(id, settled);
    return result;
  }
}
