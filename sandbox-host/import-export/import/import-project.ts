import type { ImportRequest } from "../../../worker/protocol/host/turns.ts";
import type { BlobStore } from "../../source/blob-store.ts";
import { checkLimits, checkLinks, refusal, tookTooLong } from "../refusal.ts";
import type { StagingRepo } from "../staging-repo.ts";
import { fetchGit } from "./from-git.ts";
import { fetchZip } from "./from-zip.ts";
import { some } from "./left-out.ts";

const LINK_MODE = "120000";
const SUBMODULE_MODE = "160000";
const MAX_LINK_BYTES = 4_096;
/** Git LFS leaves a short text in a file's place. */
const POINTER_BYTES = { min: 120, max: 400 };
/** Each file follows a line with the number that it was given, and the number of each pointer is printed. */
const FIND_POINTERS = `git cat-file --batch='%(rest)' | grep -aB1 '^version https://git-lfs.github.com/spec/v1' | grep -aE '^[0-9]+$' || true`;

/** Refuses a project that exceeds a limit or has paths that leave the workspace, before any of it is written there. */
export async function inspect(incoming: StagingRepo, root: string | null) {
  const listing = await incoming.run("git ls-tree -r -l -z imported");
  const entries = listing
    .split("\0")
    .slice(0, -1)
    .map((line) => {
      const [mode, , id, size] = line.slice(0, line.indexOf("\t")).split(/ +/);
      return { mode, id, size: Number(size) || 0, path: line.slice(line.indexOf("\t") + 1) };
    });
  checkLimits(entries.map(({ size }) => size));
  const escaping = entries.find(({ path }) => /(^|\/)(\.\.|\.git)(\/|$)/i.test(path));
  if (escaping) throw refusal(`The project holds a path that leads out of it: ${escaping.path}`);
  if (root && !entries.some(({ path }) => path.startsWith(`${root}/`)))
    throw refusal(`The project has no folder "${root}".`);

  const links = entries.filter(({ mode, size }) => mode === LINK_MODE && size <= MAX_LINK_BYTES);
  const input = links.map(({ id }) => `${id}\n`).join("");
  const targets = (await incoming.run("git cat-file --batch='%(objectname)'", input)).split(/^[\da-f]{40}\n/m).slice(1);
  checkLinks(new Map(links.map(({ path }, index) => [path, targets[index]?.slice(0, -1) ?? ""])));
  const submodules = entries.filter(({ mode }) => mode === SUBMODULE_MODE).map(({ path }) => path);
  const small = entries.filter(({ size }) => size >= POINTER_BYTES.min && size <= POINTER_BYTES.max);
  const found = await incoming.run(FIND_POINTERS, small.map(({ id }, at) => `${id} ${at}\n`).join(""));
  const pointers = found.split("\n").flatMap((at) => (at && small[Number(at)]?.path) || []);
  return { fileCount: entries.length, submodules, pointers };
}

export type ImportDeps = {
  incoming: StagingRepo;
  blobs: BlobStore;
  gitToken(url: string): Promise<string | undefined>;
};

async function fetchProject({ incoming, blobs, gitToken }: ImportDeps, request: ImportRequest, signal: AbortSignal) {
  if (request.kind === "zip") {
    const leftOut = await fetchZip(incoming, blobs, request.file, signal);
    return { source: { kind: request.kind }, root: null, from: "a zip", ...leftOut };
  }
  const { url, branch, root } = await fetchGit(incoming, request, await gitToken(request.url), signal);
  return {
    source: { kind: request.kind, url, branch },
    root,
    from: `${url.replace(/^\w+:\/\/|\.git$/g, "")} (${branch})`,
    variables: {},
    notices: [],
  };
}

/** Brings a project into the history, as a commit that the caller must still store. */
export function importProject(deps: ImportDeps, request: ImportRequest, stopped: AbortSignal) {
  const { incoming } = deps;
  return incoming.use(stopped, tookTooLong, async (signal) => {
    const { from, variables, notices, ...imported } = await fetchProject(deps, request, signal);
    const { fileCount, submodules, pointers } = await inspect(incoming, imported.root);
    const summary = [
      `Imported your project from ${from}: ${fileCount.toLocaleString("en")} ${fileCount === 1 ? "file" : "files"}.`,
      Object.keys(variables).length > 0 &&
        "The variables in its private .env files went into the session's settings, and stay out of versions.",
      submodules.length > 0 && `Its submodules were not fetched, so these folders are empty: ${some(submodules)}.`,
      pointers.length > 0 &&
        `These files are kept in Git LFS and were not fetched, so the app lacks them: ${some(pointers)}.`,
      ...notices,
    ];
    const commit = await incoming.take("imported");
    const title = `Import from ${(request.kind === "zip" && request.fileName) || from}`;
    return { commit, variables, imported, title, summary: summary.filter(Boolean).join(" ") };
  });
}
