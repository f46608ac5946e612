import { waitAtMost } from "../lib/waiting.ts";
import type { HostCommand, HostEvent } from "../protocol/host/frames.ts";
import { JOB_RESULTS, type Job, type JobInput, type JobResults } from "../protocol/host/jobs.ts";
import { hostFailure, hostUnavailable } from "./client.ts";
import type { HostLink } from "./host-link.ts";

const WATCH_INTERVAL_MS = 2_000;
/** A host that has only lost its socket reconnects within this time. */
const REDIAL_MS = 10_000;

type JobEnded = Extract<HostEvent, { type: "job_ended" }>;

/** Sends long-running jobs to the session's host and awaits their results. The host sets each job's timeout. */
export class HostJobs {
  private readonly running = new Map<string, { command: HostCommand; end(event: JobEnded): void }>();

  constructor(private readonly link: Pick<HostLink, "attach" | "send" | "isConnected" | "runId">) {}

  get isBusy() {
    return this.running.size > 0;
  }

  async run<Kind extends Job["kind"]>(kind: Kind, input: JobInput<Kind>): Promise<JobResults[Kind]> {
    await this.link.attach();
    const command = { type: "run_job", id: crypto.randomUUID(), job: { kind, input } } as const;
    const { promise, resolve } = Promise.withResolvers<JobEnded>();
    this.running.set(command.id, { command, end: resolve });
    try {
      this.link.send(command);
      const { result, error } = await this.failIfRunEnds(promise);
      if (error) throw hostFailure(error);
      return JOB_RESULTS[kind].parse(result);
    } finally {
      this.running.delete(command.id);
    }
  }

  /** Resends commands that a dropped socket may have lost. A new run gets none: a job may be half done. */
  hostConnected(isNewRun: boolean) {
    if (!isNewRun) for (const { command } of this.running.values()) this.link.send(command);
  }

  onEvent(event: JobEnded) {
    this.running.get(event.id)?.end(event);
  }

  private async failIfRunEnds(ending: Promise<JobEnded>): Promise<JobEnded> {
    const { runId } = this.link;
    let connectedAt = Date.now();
    while (this.link.runId === runId && Date.now() - connectedAt < REDIAL_MS) {
      const ended = await waitAtMost(WATCH_INTERVAL_MS, ending);
      if (ended) return ended;
      if (this.link.isConnected) connectedAt = Date.now();
    }
    throw hostUnavailable();
  }
}
