import type { ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";
import { decodeInput } from "../../worker/protocol/common/errors.ts";
import { DownloadRequest } from "../../worker/protocol/host/exports.ts";
import type { HostSession } from "../session/host-session.ts";

export async function sendDownload(
  { workspace, idleness, log }: HostSession,
  input: unknown,
  response: ServerResponse,
) {
  await workspace.whenOpen;
  idleness.touch();
  const { job, bytes } = await workspace.exports.download(decodeInput(DownloadRequest, input));
  // The response ends only once git has succeeded, so that half a file never looks complete.
  await Promise.all([pipeline(bytes, response, { end: false }), job]).then(
    () => response.end(),
    (err) => {
      log.warn({ err }, "A download was cut short");
      job.kill();
      response.destroy();
    },
  );
}
