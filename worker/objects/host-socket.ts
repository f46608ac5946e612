import type { FirstVersion } from "../apps/first-version.ts";
import type { HostLink } from "../host/host-link.ts";
import type { HostJobs } from "../host/jobs.ts";
import type { ServerControl } from "../host/server-control.ts";
import type { StoredAppData } from "../projects/stored-app-data.ts";
import type { Template } from "../protocol/api/sessions.ts";
import { decodeJson } from "../protocol/common/errors.ts";
import { type HostEvent, NumberedEvent } from "../protocol/host/frames.ts";
import type { Sharing } from "../review/sharing.ts";
import type { HostAdmission } from "../sockets/admission.ts";
import type { Clients } from "../sockets/clients.ts";
import type { CodexMemory } from "../storage/session-values.ts";
import type { Stored } from "../storage/stored.ts";
import type { VersionHistory } from "../storage/version-history.ts";
import type { Asks } from "../turns/asks.ts";
import type { CheckUpdates } from "../turns/check-updates.ts";
import type { TurnRunner } from "../turns/turn-runner.ts";

type Deps = {
  template: Template;
  history: VersionHistory;
  firstVersion: FirstVersion;
  memory: Stored<CodexMemory>;
  appData: StoredAppData;
  link: HostLink;
  jobs: HostJobs;
  server: ServerControl;
  sharing: Pick<Sharing, "syncHost">;
  turns: TurnRunner;
  asks: Pick<Asks, "onEvent">;
  checks: Pick<CheckUpdates, "onEvent" | "onRuns" | "askForRuns">;
  clients: Pick<Clients, "toChat" | "toPreview">;
};

/** Greets a host when it connects, and dispatches each of its events. */
export class HostSocket {
  constructor(private readonly deps: Deps) {}

  /** Sends the host the whole state, whether or not it has received it before. */
  greet(isNewRun: boolean) {
    const { template, history, firstVersion, memory, appData, link, jobs, server, sharing, turns, checks } = this.deps;
    turns.guardHostExchange(() => {
      const currentId = history.currentId();
      link.send({
        type: "open",
        template,
        startId: history.startId(),
        checkpoints: history.checkpoints(),
        head: currentId ? history.require(currentId).commit : undefined,
        start: firstVersion.pending,
        conversation: memory.get().conversation,
        data: appData.get(),
      });
      sharing.syncHost();
      server.hostConnected(isNewRun);
      turns.hostConnected(isNewRun);
      jobs.hostConnected(isNewRun);
      checks.askForRuns();
    });
  }

  receive(host: HostAdmission, data: string | ArrayBuffer) {
    const { link, turns } = this.deps;
    if (!link.isCurrent(host)) return;
    turns.guardHostExchange(() => {
      const { seq, event } = decodeJson(NumberedEvent, String(data));
      link.receive(seq, () => this.handle(event));
    });
  }

  closed(host: HostAdmission) {
    const { link, server, turns } = this.deps;
    if (!link.isCurrent(host) || link.isConnected) return;
    server.hostLost();
    turns.watch();
  }

  private handle(event: HostEvent) {
    const { firstVersion, appData, jobs, server, turns, asks, checks, clients } = this.deps;
    switch (event.type) {
      case "base_saved":
        return firstVersion.record(event);
      case "open_failed":
        server.releaseHost();
        server.fail(event.detail, "host");
        return turns.end({ outcome: { kind: "failed", reason: "host_lost", detail: event.detail } });
      case "sleepy":
        return turns.runningTurnId || jobs.isBusy ? undefined : server.sleep();
      case "job_ended":
        return jobs.onEvent(event);
      case "data_stored":
        return appData.replace(event.data);
      case "data_trouble":
        return appData.reportError(event.trouble);
      case "server_state":
        return server.report(event.state, event.generation);
      case "file_change":
        return clients.toPreview({ type: "file_change", data: event.change });
      case "check_continued":
      case "checks_run":
      case "error_seen": {
        const revised = event.type === "checks_run" ? checks.onRuns(event) : checks.onEvent(event);
        return revised && clients.toChat({ type: "check_revised", data: revised });
      }
      case "turn_progress":
        return turns.progress(event);
      case "turn_step":
        return turns.step(event);
      case "browser_view":
        return turns.showBrowser(event);
      case "asked":
        return asks.onEvent(event);
      case "turn_ended":
        if (event.turnId === turns.runningTurnId) turns.end(event);
        checks.askForRuns(event.outcome.kind === "checked");
    }
  }
}
