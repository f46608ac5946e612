import type { Logger } from "pino";
import { AppError, decodeInput, type ErrorBody } from "../../worker/protocol/common/errors.ts";
import { Job } from "../../worker/protocol/host/jobs.ts";
import { TurnFailure } from "../turn-failure.ts";
import type { Workspace } from "./workspace.ts";

type Session = {
  workspace: Workspace;
  log: Logger;
  storeData(): Promise<void>;
  betweenTurns<Result>(work: (closed: AbortSignal) => Promise<Result>): Promise<Result>;
};

function start(session: Session, { kind, input }: Job): Promise<unknown> {
  const { workspace, betweenTurns } = session;
  switch (kind) {
    case "build":
      return workspace.buildSite(input);
    case "facts":
      return workspace.exports.facts(input);
    case "bundle":
      return betweenTurns(() => workspace.history.storeWhole(input.commit, input.others));
    case "stage":
      return betweenTurns(() => workspace.exports.stage(input));
    case "try_choice":
      return betweenTurns((closed) => workspace.tryChoice(input, closed));
    case "check":
      return betweenTurns((closed) => workspace.checkForExport(input, closed));
    case "push":
      return betweenTurns((closed) => workspace.exports.push(input, closed));
    case "capture_sign_in":
      return betweenTurns(() => workspace.signIns.capture(input));
    case "sign_in":
      return workspace.signIns.signIn(input);
    case "record_test":
      return betweenTurns((closed) => workspace.recordTest(input, closed));
    case "store_data":
      return session.storeData().then(() => ({}));
  }
}

export async function runJob(session: Session, job: unknown): Promise<{ result?: unknown; error?: ErrorBody }> {
  try {
    await session.workspace.whenOpen;
    return { result: await start(session, decodeInput(Job, job)) };
  } catch (err) {
    if (err instanceof AppError) return { error: err.body };
    if (err instanceof TurnFailure && err.detail) return { error: { code: "upstream_failed", detail: err.detail } };
    session.log.error({ err }, "A job failed");
    return { error: { code: "internal", detail: "The sandbox host failed. Please try again." } };
  }
}
