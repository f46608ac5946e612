import type { ImportRequest, TurnOutcome } from "../../worker/protocol/turns.ts";
import { type ImportNeeds, importProject } from "../exchange/import/import-project.ts";
import type { Draft } from "./draft.ts";

type Needs = ImportNeeds & {
  draft: Draft;
  adoptVariables(found: Record<string, string>): Promise<unknown>;
  signal: AbortSignal;
};

/** The earlier project goes on running until the new one is stored. The session's object then starts that. */
export async function importTurn(needs: Needs, request: ImportRequest): Promise<TurnOutcome> {
  const { commit, variables, ...said } = await importProject(needs, request, needs.signal);
  needs.signal.throwIfAborted();
  if (Object.keys(variables).length > 0) await needs.adoptVariables(variables);
  return { kind: "changed", madeBy: "import", ...said, files: [], checkpoint: await needs.draft.startOver(commit) };
}
