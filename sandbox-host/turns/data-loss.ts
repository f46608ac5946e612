import { describeAmounts } from "../../worker/protocol/api/data-loss.ts";
import type { MadeBy } from "../../worker/protocol/api/messages.ts";
import type { DataChange } from "../app/twin-findings.ts";
import type { Judgement } from "../check/judge.ts";
import type { Progress } from "../codex/notifications.ts";
import type { UserPrompts } from "./user-prompts.ts";

type Deps = { asking: UserPrompts; report(progress: Progress): void; signal: AbortSignal };

/** Asks before a change removes any of the user's data. Returns the verdict with which it is set aside otherwise. */
export async function askAboutLoss(
  { asking, report, signal }: Deps,
  { losses, isBack, comesBack }: DataChange,
  madeBy: MadeBy,
): Promise<Judgement | undefined> {
  // Whoever goes back expects the later structure to go, and going forward again brings its data back.
  const isExpected = comesBack && (madeBy === "undo" || (madeBy === "restore" && isBack));
  if (losses.length === 0 || isExpected) return undefined;
  report({ status: "working", detail: "Waiting for your answer" });
  const question = `This change removes ${describeAmounts(losses)} from the app's data. Is that what you want?`;
  if (await asking.confirm(question, { kind: "data_loss", losses, comes_back: comesBack }, signal)) return undefined;
  return {
    status: "broken",
    summary: "It would remove data, which was not confirmed.",
    note: `It would remove ${describeAmounts(losses)}, which was not confirmed.`,
    pages: [],
  };
}
