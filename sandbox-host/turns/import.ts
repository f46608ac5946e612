import { DEFAULT_PROJECT_SETTINGS } from "../../worker/protocol/host/launch.ts";
import type { ImportTask, TurnOutcome } from "../../worker/protocol/host/turns.ts";
import { analyseProject } from "../app/analyse.ts";
import { ProjectTree } from "../app/project-tree.ts";
import { type ImportDeps, importProject } from "../import-export/import/import-project.ts";
import { refusal } from "../import-export/refusal.ts";
import type { Files } from "../source/files.ts";
import type { History } from "../source/history.ts";
import type { ChangePipeline } from "./change-pipeline.ts";

type Deps = Omit<ImportDeps, "gitToken"> & {
  pipeline: ChangePipeline;
  history: Pick<History, "filesAt">;
  api: {
    upstreamToken(url: string): Promise<string | undefined>;
    adoptVariables(found: Record<string, string>): Promise<unknown>;
  };
  forgetStarter(): Promise<void>;
  signal: AbortSignal;
};

async function holdsApp(files: Files) {
  const { project_type, apps = [] } = analyseProject(await ProjectTree.read(files, null), DEFAULT_PROJECT_SETTINGS);
  return project_type !== null || apps.length > 0;
}

/** The starter keeps running until the import is stored. The session's object then starts the imported app. */
export async function importTurn(
  { api, pipeline, signal, ...deps }: Deps,
  { request, needsApp }: ImportTask,
): Promise<TurnOutcome> {
  const gitToken = (url: string) => api.upstreamToken(url);
  const { commit, variables, ...details } = await importProject({ ...deps, gitToken }, request, signal);
  signal.throwIfAborted();
  if (needsApp && !(await holdsApp(deps.history.filesAt(commit))))
    throw refusal("No web app was found in this zip, so it cannot be a newer copy of the app. Nothing has changed.");
  if (Object.keys(variables).length > 0) await api.adoptVariables(variables);
  const checkpoint = await pipeline.startOver(commit);
  await deps.forgetStarter();
  return { kind: "changed", madeBy: "import", ...details, files: [], checkpoint };
}
