import { MAX_PROJECT_BYTES } from "../../../worker/protocol/common/limits.ts";
import type { ImportRequest } from "../../../worker/protocol/host/turns.ts";
import { refusal, refusedByOrganisation, tooLarge } from "../refusal.ts";
import { openRemote } from "../remote.ts";
import type { StagingRepo } from "../staging-repo.ts";

type GitRequest = Extract<ImportRequest, { kind: "git" }>;

/** This bounds the memory that a remote with endless branches can make the host use. */
const MAX_LISTING_BYTES = 16 * 1024 * 1024;

const NOT_FOUND = /not found|not exported|is this a git repository|error: 404/i;
const NEEDS_TOKEN = /Authentication failed|could not read Username|terminal prompts disabled|error: 40[13]/i;

export function explainFetch(errors: string, hasToken: boolean) {
  if (
    /SIGXFSZ|signal 25|File (size limit|too large)|index-pack (failed|died)|invalid index-pack/i.test(errors) &&
    !/early EOF/.test(errors)
  )
    return tooLarge();
  const refused = refusedByOrganisation(errors);
  if (refused) return refusal(refused);
  if (NEEDS_TOKEN.test(errors) || NOT_FOUND.test(errors)) {
    const advice = hasToken
      ? "Check the address, and that the token may read it."
      : "Check the address. If it is private, add a token.";
    return refusal(`The repository was not found, or may not be read. ${advice}`);
  }
  return refusal(
    `The repository could not be fetched: ${errors
      .split("\n")
      .at(-1)
      ?.replace(/^fatal: /, "")}`,
  );
}

/** Picks the remote's branch, tag or commit that is meant, and the folder that remains of a `/tree/` address. */
function chooseRef(listing: string, { branch, treePath }: GitRequest) {
  const refs = new Set(listing.split("\n").map((line) => line.split("\t")[1]));
  const refNamed = (name: string) =>
    [`refs/heads/${name}`, `refs/tags/${name}`].find((ref) => refs.has(ref)) ?? /^[\da-f]{40}$/.exec(name)?.[0];
  const length = treePath.findLastIndex((_, index) => refNamed(treePath.slice(0, index + 1).join("/"))) + 1;
  const defaultBranch =
    /^ref: refs\/heads\/(\S+)\tHEAD$/m.exec(listing)?.[1] ?? /\trefs\/heads\/(\S+)/.exec(listing)?.[1];
  const name = branch ?? (treePath.slice(0, length || 1).join("/") || defaultBranch);
  if (name === undefined) throw refusal("The repository is empty.");
  const ref = refNamed(name);
  if (!ref) throw refusal(`The repository has no branch called ${name}.`);
  return { name, ref, folder: treePath.slice(length || 1).join("/") };
}

/** Puts one branch, with its ancestry, into the incoming repository. */
export async function fetchGit(
  incoming: StagingRepo,
  request: GitRequest,
  token: string | undefined,
  signal: AbortSignal,
) {
  const remote = await openRemote(incoming, request.url, token);

  // Hosting services accept the URL with or without ".git". A plain git server accepts only one, so both are tried.
  const other = request.url.endsWith(".git") ? request.url.slice(0, -4) : `${request.url}.git`;
  let errors = "";
  for (const url of [request.url, other]) {
    const list = `refs=$(git ls-remote --symref -- "$1" HEAD 'refs/heads/*' 'refs/tags/*') && echo "$refs" | head -c ${MAX_LISTING_BYTES}`;
    const listed = await remote.run(list, [url], signal);
    errors ||= listed.errors;
    if (!listed.succeeded) continue;

    const { name, ref, folder } = chooseRef(listed.output, request);
    const fetch = `ulimit -f ${MAX_PROJECT_BYTES / 512} && git fetch --quiet --no-tags -- "$1" "$2" && git update-ref refs/heads/imported 'FETCH_HEAD^{commit}'`;
    const fetched = await remote.run(fetch, [url, ref], signal);
    if (!fetched.succeeded) throw explainFetch(fetched.errors, token !== undefined);
    return { url, branch: name, root: request.root ?? (folder || null) };
  }
  throw explainFetch(errors, token !== undefined);
}
