import { stripVTControlCharacters } from "node:util";
import { withTimeout } from "../lib/waiting.ts";
import { AppError } from "../protocol/common/errors.ts";
import { type GitHub, gitHubSite, split } from "./github.ts";
import { explainGitHub } from "./github-failures.ts";

const MAX_KEPT_CHARS = 300_000;
const MAX_QUOTED_CHARS = 12_000;
const TIMEOUT_MS = 25_000;

/** Returns the end of an Actions job's log, up to its last error. The lines after that are only clean-up. */
export async function readJobLog(github: GitHub, repository: string, job_id: number): Promise<string> {
  const { headers } = await github
    .request("GET /repos/{owner}/{repo}/actions/jobs/{job_id}/logs", { ...split(repository), job_id })
    .catch(explainGitHub("read this job's log", "Actions"));
  const missing = new AppError("upstream_failed", "GitHub did not hand over this job's log. Try again in a moment.");
  // The log's URL is signed and on another host, so the token is not sent there.
  const address = URL.parse(headers.location ?? "");
  if (address?.protocol !== "https:" && address?.protocol !== new URL(gitHubSite()).protocol) throw missing;

  let tail = "";
  await withTimeout(TIMEOUT_MS, async (signal) => {
    const { ok, body } = await fetch(address, { signal });
    if (!ok || !body) throw missing;
    for await (const text of body.pipeThrough(new TextDecoderStream())) tail = (tail + text).slice(-MAX_KEPT_CHARS);
  }).catch(() => {
    throw missing;
  });
  const lines = stripVTControlCharacters(tail)
    .replace(/^\d{4}-\S+Z /gm, "")
    .split(/\r?\n/);
  const end = lines.findLastIndex((line) => line.includes("##[error]")) + 1 || lines.length;
  return lines.slice(0, end).join("\n").slice(-MAX_QUOTED_CHARS).toWellFormed();
}
