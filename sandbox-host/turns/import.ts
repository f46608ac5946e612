import type { ImportRequest, TurnOutcome } from "../../worker/protocol/host/turns.ts";
import { type ImportDeps, importProject } from "../import-export/import/import-project.ts";
import type { ChangePipeline } from "./change-pipeline.ts";

type Deps = Omit<ImportDeps, "gitToken"> & {
  pipeline: ChangePipeline;
  api: {
    upstreamToken(url: string): Promise<string | undefined>;
    adoptVariables(found: Record<string, string>): Promise<unknown>;
  };
  forgetStarter(): Promise<void>;
  signal: AbortSignal;
};

/** The starter keeps running until the import is stored. The session's object then starts the imported app. */
export async function importTurn(
  { api, pipeline, signal, ...deps }: Deps,
  request: ImportRequest,
): Promise<TurnOutcome> {
  const gitToken = (url: string) => api.upstreamToken(url);
  const { commit, variables, ...details } = await importProject({ ...deps, gitToken }, request, signal);
  signal.throwIfAborted();
  if (Object.keys(variables).length > 0) await api.adoptVariables(variables);
  const checkpoint = await pipeline.startOver(commit);
  await deps.forgetStarter();
  return { kind: "changed", madeBy: "import", ...details, files: [], checkpoint };
}
