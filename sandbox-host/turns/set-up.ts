import type { AdoptedSetUp } from "../../worker/protocol/host/set-up.ts";
import type { TurnOutcome, TurnRequest } from "../../worker/protocol/host/turns.ts";
import type { App } from "../app/app.ts";
import type { Twin } from "../app/twin.ts";
import { describeSetUp } from "../codex/instructions.ts";
import type { ChangePipeline } from "./change-pipeline.ts";
import type { CodexWork } from "./codex-work.ts";
import { SetUpAttempts } from "./set-up-attempts.ts";

const SAVED = "reshape has opened the app with this set-up, and saved it in the session's settings.";
const NOT_FOUND = "No set-up that was tried showed a page, so the commands and the data are as they were.";
const NOT_TRIED = "No other set-up was tried.";

type Deps = {
  app: App;
  twin: Twin;
  pipeline: ChangePipeline;
  codex: CodexWork;
  adoptSetUp(found: AdoptedSetUp): Promise<unknown>;
};

/** The page decides whether a set-up worked, not Codex. */
export async function setUpTurn(
  { app, twin, pipeline, codex, adoptSetUp }: Deps,
  request: TurnRequest,
): Promise<TurnOutcome> {
  await codex.meter.grant();
  await pipeline.waitForApp();
  const tries = new SetUpAttempts(twin);
  try {
    const text = describeSetUp(await app.describeSetUp());
    const { summary, notes, questions } = await codex.answer({ ...request, text }, pipeline.base, tries);
    if (tries.best) {
      await adoptSetUp(tries.best);
      app.server.lastStartMs = Number.POSITIVE_INFINITY;
      await app.whileStopped(() => app.copy.databases.markStepsPending());
    }
    const verdict = tries.best ? SAVED : tries.count > 0 ? NOT_FOUND : NOT_TRIED;
    return { kind: "unchanged", madeBy: "codex", reply: summary, questions, notes: [...notes, verdict] };
  } finally {
    await tries.end();
  }
}
