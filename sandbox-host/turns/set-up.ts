import type { FoundSetUp } from "../../worker/protocol/set-up.ts";
import type { TurnOutcome, TurnRequest } from "../../worker/protocol/turns.ts";
import type { App } from "../app/app.ts";
import { describeSetUp } from "../codex/instructions.ts";
import type { CodexWork } from "./codex-work.ts";
import type { Draft } from "./draft.ts";
import { SetUpTries } from "./set-up-tries.ts";

const SAVED = "reshape has opened the app with this set-up, and saved it in the session's settings.";
const NOT_FOUND = "No set-up that was tried showed a page, so the commands and the data are as they were.";
const NOT_TRIED = "No other set-up was tried.";

type Needs = { app: App; draft: Draft; codex: CodexWork; adoptSetUp(found: FoundSetUp): Promise<unknown> };

/** The page decides whether a set-up worked, not Codex. */
export async function setUpTurn({ app, draft, codex, adoptSetUp }: Needs, request: TurnRequest): Promise<TurnOutcome> {
  await codex.meter.grant();
  await draft.waitForApp();
  const tries = new SetUpTries(app);
  let kept: FoundSetUp | undefined;
  try {
    const text = describeSetUp(await app.describeSetUp());
    const { summary, notes, questions } = await codex.answer({ ...request, text }, draft.base, tries);
    if (tries.best) await adoptSetUp(tries.best);
    kept = tries.best;
    const verdict = kept ? SAVED : tries.count > 0 ? NOT_FOUND : NOT_TRIED;
    return { kind: "unchanged", madeBy: "codex", reply: summary, questions, notes: [...notes, verdict] };
  } finally {
    await tries.end(kept);
  }
}
