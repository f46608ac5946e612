import type { Logger } from "pino";
import type { Checkpoint } from "../../worker/protocol/host/checkpoints.ts";
import type { AppStart } from "../../worker/protocol/host/frames.ts";
import type { History } from "../source/history.ts";
import { TurnFailure } from "../turn-failure.ts";
import { fetchLatest } from "./latest.ts";
import { tookTooLong } from "./refusal.ts";
import type { StagingRepo } from "./staging-repo.ts";

type Deps = {
  history: History;
  incoming: StagingRepo;
  tokenFor(url: string): Promise<string | undefined>;
  log: Logger;
};

/** Begins a history at the repository's latest commit, or at the app's base if that commit cannot be fetched. */
export async function startFrom(
  { history, incoming, tokenFor, log }: Deps,
  { checkpoint: base, upstream }: AppStart,
  closed: AbortSignal,
): Promise<{ checkpoint: Checkpoint; whyNotLatest?: string }> {
  await history.open([base], base.commit);
  if (!upstream) return { checkpoint: base };
  try {
    const order = { ...upstream, token: await tokenFor(upstream.url) };
    const { commit } = await incoming.use(closed, tookTooLong, (signal) => fetchLatest(incoming, order, signal));
    const checkpoint = commit === base.commit ? base : await history.store(commit);
    history.head = commit;
    return { checkpoint };
  } catch (err) {
    closed.throwIfAborted();
    if (!(err instanceof TurnFailure)) log.error({ err }, "Could not fetch the latest commit");
    return { checkpoint: base, whyNotLatest: (err instanceof TurnFailure && err.detail) || "It could not be fetched." };
  }
}
