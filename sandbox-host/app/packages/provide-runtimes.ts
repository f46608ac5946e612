import type { PartState } from "../../../worker/protocol/api/recipe.ts";
import { log } from "../../log.ts";
import type { CommandContext } from "../commands.ts";
import { LaunchFailure } from "../plan.ts";
import type { RunningCopy } from "../running-copy.ts";
import { canProvide, fetchRuntime, holdRuntime, NO_MICROMAMBA } from "../runtimes.ts";

/** The app may well run without these, so it is tried. */
const FALLBACKS: [RegExp, string][] = [
  [/^node=/, `The app runs on Node ${process.versions.node.split(".")[0]} instead.`],
  [/^postgresql=/, "PostgreSQL runs without its extensions."],
];

type Deps = Pick<CommandContext, "host" | "logs" | "runtimes" | "serviceRuntimes"> & {
  copy: Pick<RunningCopy, "runtimes" | "missingRuntimes">;
  installing<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result>;
};

/** Makes sure that the host has an app's runtimes, and keeps them. Returns a notice for each that it does without. */
export async function provideRuntimes({ copy, installing, ...context }: Deps): Promise<PartState[]> {
  const { host, logs, runtimes, serviceRuntimes } = context;
  const notices: PartState[] = [];
  for (const runtime of [...runtimes, ...serviceRuntimes].filter((each) => !copy.runtimes.has(each))) {
    let held = holdRuntime(host, runtime);
    const mark = held ? 0 : logs.announce(`fetch ${runtime}`);
    if (!held && canProvide(host, runtime) && !copy.missingRuntimes.has(runtime)) {
      held = await installing((signal) => fetchRuntime(context, runtime, signal));
      host.packages.tidy().catch((err) => log.error({ err }, "Could not remove unused packages"));
    }
    if (held) {
      copy.runtimes.set(runtime, held);
      continue;
    }
    const isUnknown = logs.since(mark).some((line) => /does not exist|No matching version/.test(line));
    const cause = isUnknown
      ? "There is no such package or release."
      : "Its download failed, and the log has the details.";
    const problem = `The app needs ${runtime.replaceAll("=", " ")}, which could not be fetched. ${canProvide(host, runtime) ? cause : NO_MICROMAMBA}`;
    const fallback = FALLBACKS.find(([pattern]) => pattern.test(runtime))?.[1];
    if (!fallback) throw new LaunchFailure(problem, { kind: isUnknown ? "install" : "host" });
    copy.missingRuntimes.add(runtime);
    notices.push({ name: runtime, status: "failed", detail: `${problem} ${fallback}` });
  }
  return notices;
}
