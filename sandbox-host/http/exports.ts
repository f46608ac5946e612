import type { ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";
import { AppError, decodeInput } from "../../worker/protocol/errors.ts";
import { BaseCommit, CheckOrder, DownloadOrder, NetChange, PushOrder } from "../../worker/protocol/export.ts";
import { type SignedRequest, SignInOrder } from "../../worker/protocol/host.ts";
import { BuildOrder } from "../../worker/protocol/sites.ts";
import type { HostSession } from "../session/host-session.ts";
import { TurnFailure } from "../turn-failure.ts";
import { notOpen } from "./next-host.ts";
import { answerSlowly } from "./slow-answer.ts";

async function sendDownload({ workspace, log }: HostSession, order: DownloadOrder, response: ServerResponse) {
  const { job, bytes } = await workspace.exports.download(order);
  // The answer ends only once git has succeeded, so that half a file never looks whole.
  await Promise.all([pipeline(bytes, response, { end: false }), job]).then(
    () => response.end(),
    (err) => {
      log.warn({ err }, "A download was cut short");
      job.kill();
      response.destroy();
    },
  );
}

function carryOut(
  workspace: HostSession["workspace"],
  { path, input }: SignedRequest,
  closed: AbortSignal,
): Promise<unknown> {
  switch (path) {
    case "/export/check":
      return workspace.checkForExport(decodeInput(CheckOrder, input), closed);
    case "/export/bundle":
      return workspace.history.storeWhole(decodeInput(BaseCommit, input).commit);
    case "/export/sign-in":
      return workspace.takeSignIn(decodeInput(SignInOrder, input));
    default:
      return workspace.exports.push(decodeInput(PushOrder, input), closed);
  }
}

/** Answers the Worker's signed calls under /export/. */
export async function answerExport(session: HostSession | undefined, call: SignedRequest, response: ServerResponse) {
  if (!session) throw notOpen();
  await session.workspace.whenOpen;
  session.idleness.touch();
  if (call.path === "/export/download") return sendDownload(session, decodeInput(DownloadOrder, call.input), response);
  if (call.path === "/export/facts")
    return answerSlowly(response, session.workspace.exports.facts(decodeInput(NetChange, call.input)));
  if (call.path === "/export/build")
    return answerSlowly(
      response,
      session.keptAwakeFor(session.workspace.buildSite(decodeInput(BuildOrder, call.input))),
    );
  const work = session
    .betweenTurns((closed) => carryOut(session.workspace, call, closed))
    .catch((error) => {
      throw error instanceof TurnFailure && error.detail ? new AppError("upstream_failed", error.detail) : error;
    });
  await answerSlowly(response, work);
}
