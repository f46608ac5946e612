import type { AdoptedSetUp } from "../../worker/protocol/host/set-up.ts";
import type { TurnOutcome, TurnRequest } from "../../worker/protocol/host/turns.ts";
import type { App } from "../app/app.ts";
import type { Twin } from "../app/twin.ts";
import { describeSetUp } from "../codex/instructions.ts";
import type { ChangePipeline } from "./change-pipeline.ts";
import type { CodexWork } from "./codex-work.ts";
import { SetUpAttempts } from "./set-up-attempts.ts";

const SAVED = "reshape has opened the app with this set-up, and saved it in the session's settings.";
const NOT_FOUND = "No set-up that was tried showed a working page, so the commands and the data are as they were.";
const SEEDED = "It adds sample data. If you miss something of your own, the earlier data is kept under Details.";
const NOT_TRIED = "No other set-up was tried.";

type Deps = {
  app: App;
  twin: Twin;
  pipeline: ChangePipeline;
  codex: CodexWork;
  api: { adoptSetUp(found: AdoptedSetUp): Promise<unknown>; testUsers(): Promise<{ name: string }[]> };
};

/** A new seed may empty the tables first, so the data from before is kept as for a reset. Returns the notes. */
async function adopt({ app, api }: Deps, found: AdoptedSetUp): Promise<string[]> {
  const { copy } = app;
  const earlier = await app.seeds();
  await api.adoptSetUp(found);
  const added = await app.seeds(earlier);
  const mayLose = added.length > 0 && (await copy.databases.exist());
  const markPending = () => copy.databases.markStepsPending(added);
  app.server.lastStartMs = Number.POSITIVE_INFINITY;
  await app.whileStopped(() =>
    mayLose ? copy.beforeReset.replace((path) => copy.saveData(path), markPending) : markPending(),
  );
  const user = (await api.testUsers()).find(({ name }) => name === found.test_user?.name);
  return [...(user ? [`${user.name} is kept as a test user, under “View as”.`] : []), ...(mayLose ? [SEEDED] : [])];
}

/** The page decides whether a set-up worked, not Codex. */
export async function setUpTurn(deps: Deps, request: TurnRequest): Promise<TurnOutcome> {
  const { app, twin, pipeline, codex } = deps;
  await codex.meter.grant();
  await pipeline.waitForApp();
  const present = await app.describeSetUp();
  const tries = new SetUpAttempts(twin, present.root);
  try {
    const text = describeSetUp(present);
    const { summary, notes, questions } = await codex.answer({ ...request, text }, pipeline.base, tries);
    const verdict = tries.best ? SAVED : tries.count > 0 ? NOT_FOUND : NOT_TRIED;
    const more = tries.best ? await adopt(deps, tries.best) : [];
    return { kind: "unchanged", madeBy: "codex", reply: summary, questions, notes: [...notes, verdict, ...more] };
  } finally {
    await tries.end();
  }
}
