import type { ImportRequest, TurnOutcome } from "../../worker/protocol/turns.ts";
import { type ImportNeeds, importProject } from "../exchange/import/import-project.ts";
import type { Draft } from "./draft.ts";

type Deps = Omit<ImportNeeds, "gitToken"> & {
  draft: Draft;
  api: {
    upstreamToken(url: string): Promise<string | undefined>;
    adoptVariables(found: Record<string, string>): Promise<unknown>;
  };
  forgetStarter(): Promise<void>;
  signal: AbortSignal;
};

/** The starter keeps running until the import is stored. The session's object then starts the imported app. */
export async function importTurn({ api, draft, signal, ...deps }: Deps, request: ImportRequest): Promise<TurnOutcome> {
  const gitToken = (url: string) => api.upstreamToken(url);
  const { commit, variables, ...said } = await importProject({ ...deps, gitToken }, request, signal);
  signal.throwIfAborted();
  if (Object.keys(variables).length > 0) await api.adoptVariables(variables);
  const checkpoint = await draft.startOver(commit);
  await deps.forgetStarter();
  return { kind: "changed", madeBy: "import", ...said, files: [], checkpoint };
}
