import { AppError } from "../../../worker/protocol/common/errors.ts";
import type { CheckRequest, CheckResult } from "../../../worker/protocol/host/exports.ts";
import type { App } from "../../app/app.ts";
import { prepareProject } from "../../app/launch.ts";
import { LaunchFailure } from "../../app/plan.ts";
import { LogTail } from "../../sandbox/log-tail.ts";
import type { Guard } from "../../sandbox/sandbox.ts";
import type { History } from "../../source/history.ts";
import type { ProjectChecks } from "./project-checks.ts";

const MAX_OUTPUT_CHARS = 8_000;

type Deps = { app: App; history: Pick<History, "head">; checks: ProjectChecks; guard: Guard };

/** Runs the owner's check command, which must pass even if it also fails on the base. */
export async function checkForExport(
  { app, history, checks, guard }: Deps,
  order: CheckRequest,
  closed: AbortSignal,
): Promise<CheckResult> {
  if (history.head !== order.head) throw new AppError("conflict", "The app changed just now. Export it again.");
  await app.server.settled(closed);
  const stop = new AbortController();
  // The project is prepared first, because a stopped app may not have its packages yet.
  await prepareProject({
    ...(await app.project()),
    logs: new LogTail(),
    signal: AbortSignal.any([closed, stop.signal]),
    onBlocked: () => {},
    onPhase: () => {},
    guard: (service) => guard(service, (sentence) => stop.abort(new LaunchFailure(sentence, { kind: "install" }))),
  }).catch((error) => {
    if (!(error instanceof LaunchFailure)) throw error;
    throw new AppError("conflict", `The check command could not run, so nothing was exported. ${error.message}`);
  });
  const { passed, lines, abortReason } = await checks.runNow(order.staged?.to ?? order.head, order.command, closed);
  const output = [...lines, ...(abortReason ? [`Stopped, as ${abortReason}.`] : [])].join("\n");
  return { passed, output: output.slice(-MAX_OUTPUT_CHARS).toWellFormed() };
}
