import { createWriteStream } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import PQueue from "p-queue";
import { CHECKPOINT_FORMAT, type Checkpoint } from "../../worker/protocol/host/checkpoints.ts";
import type { Mount } from "../sandbox/sandbox.ts";
import type { BlobStore } from "./blob-store.ts";
import { changesBetween, Files, type Tree } from "./files.ts";
import { type Git, INITIALISE } from "./git.ts";
import { applyDelta } from "./merge.ts";

const PARALLEL_DOWNLOADS = 6;

const asLines = (commits: string[]) => commits.map((commit) => `${commit}\n`).join("");

/** Manages a session's commits. */
export class History {
  /** This is the current version. A commit becomes the head only once it is stored as a checkpoint. */
  head = "";
  private readonly git: Git;
  private readonly blobs: BlobStore;
  private readonly downloads: Mount;
  private readonly fetching = new PQueue({ concurrency: 1 });

  /** `git` must have `downloads` mounted. */
  constructor(git: Git, blobs: BlobStore, downloads: Mount) {
    this.git = git;
    this.blobs = blobs;
    this.downloads = downloads;
  }

  filesAt(tree: Tree = this.head) {
    return new Files(this.git, tree);
  }

  changesTo(tree: Tree, from: Tree = this.head) {
    return changesBetween(this.git, from, tree);
  }

  /** Returns a diff for reading. Lock files are left out of the patch, as their lines would crowd out the rest. */
  diff(tree: Tree, from: Tree): Promise<string> {
    const script = `git diff-tree -r --stat=200 "$1" "$2"; git diff-tree -r -p -M "$1" "$2" -- ':!*lock.json' ':!*lock.yaml' ':!*.lock' | head -c 200000`;
    return this.git.text(script, { values: [from, tree] });
  }

  parentOf(commit: string): Promise<string> {
    return this.git.hash('git rev-parse "$1^"', { values: [commit] });
  }

  /** Starts from a folder's files, in a commit that the caller must still store. */
  async createFrom(template: Mount) {
    const script = `${INITIALISE}
      export GIT_INDEX_FILE="$GIT_DIR/scratch-index"
      git read-tree --empty
      git --work-tree="$1" add --all
      git commit-tree -m 'Starting point' "$(git write-tree)"`;
    const { stdout } = await this.git.job(script, {
      values: [this.git.isolation.pathOf(template)],
      mounts: [template],
    });
    this.head = Buffer.from(stdout ?? []).toString("utf8", 0, 40);
  }

  /** Fetches only the checkpoints that this host lacks. */
  async open(checkpoints: Checkpoint[], head: string) {
    await this.git.bytes(INITIALISE);
    await this.fetch(checkpoints);
    // The ref tells a later fetch which commits are already here.
    await this.git.bytes('git update-ref refs/heads/main "$1"', { values: [head] });
    this.head = head;
  }

  commit(tree: Tree, title: string, merged: string[] = []): Promise<string> {
    const values = [title, `${tree}^{tree}`, ...[this.head, ...merged].flatMap((parent) => ["-p", parent])];
    return this.git.hash('title=$1; shift; git commit-tree -m "$title" "$@"', { values });
  }

  /** Returns the tree with these commits reverted, or undefined if later changes conflict with that. */
  async treeWithout(commits: string[], { from = this.head, isBold = false } = {}): Promise<Tree | undefined> {
    let tree: Tree | undefined = from;
    for (const commit of commits.toReversed())
      tree &&= await applyDelta(this.git, tree, { from: commit, to: `${commit}^` }, { isBold });
    return tree;
  }

  /** Without a parent, the bundle holds the commit's whole ancestry. */
  async store(commit: string, parent?: string): Promise<Checkpoint> {
    // Searching for deltas is worthwhile only for a change, not for a whole project.
    const script = `git update-ref refs/heads/main "$1"; git ${parent ? "" : "-c pack.window=0"} bundle create --quiet - refs/heads/main \${2:+"^$2"}`;
    const bundling = this.git.job(script, { values: [commit, parent ?? ""], buffer: false });
    const [bundle] = await Promise.all([this.blobs.upload(bundling.stdout), bundling]);
    return { format: CHECKPOINT_FORMAT, commit, bundle };
  }

  /** Stores a commit that is no version, as for other sessions to start from. It must not run during a turn. */
  storeAside(commit: string, parent?: string): Promise<Checkpoint> {
    return this.store(commit, parent).finally(() =>
      this.git.bytes('git update-ref refs/heads/main "$1"', { values: [this.head] }),
    );
  }

  /** Stores a commit with its whole ancestry. With `others`, it stores one with the same files that has them too. */
  async storeWhole(commit: string, others: string[] = []): Promise<Checkpoint> {
    const values = [`${commit}^{tree}`, ...[...new Set([commit, ...others])].flatMap((parent) => ["-p", parent])];
    return this.storeAside(others.length > 0 ? await this.git.hash('git commit-tree -m all "$@"', { values }) : commit);
  }

  writeTo(folder: Mount, commit: string) {
    const into = { ...folder, inside: "/into" };
    const values = [commit, this.git.isolation.pathOf(into)];
    const script = `export GIT_INDEX_FILE="$GIT_DIR/copy-index" GIT_WORK_TREE="$2"; cd "$2"
      rm -f "$GIT_INDEX_FILE" "$GIT_INDEX_FILE.lock"; git read-tree --reset -u "$1"`;
    return this.git.job(script, { values, mounts: [into] });
  }

  private async missing(commits: string[]): Promise<Set<string>> {
    const answers = await this.git.text("git cat-file --batch-check", { input: asLines(commits) });
    return new Set(answers.match(/^\w+(?= missing$)/gm));
  }

  /** Downloads missing checkpoints, which may include a self-contained one from another session. */
  fetch(checkpoints: Checkpoint[]) {
    return this.fetching.add(async () => {
      const absent = await this.missing(checkpoints.map(({ commit }) => commit));
      // A commit that was imported twice has two bundles, and another direction's commits share one.
      const bundles = new Set(checkpoints.map(({ bundle }) => bundle.id));
      const wanted = checkpoints.filter(({ commit, bundle }) => absent.delete(commit) && bundles.delete(bundle.id));
      if (wanted.length === 0) return;
      const fileOf = ({ commit }: Checkpoint) => join(this.downloads.host, commit);
      const download = (each: Checkpoint) =>
        pipeline(this.blobs.download(each.bundle), createWriteStream(fileOf(each)));
      const downloading = new PQueue({ concurrency: PARALLEL_DOWNLOADS });
      try {
        await downloading.addAll(wanted.map((each) => () => download(each)));
        await this.git.bytes('while read -r commit; do git bundle unbundle "$1/$commit" < /dev/null; done', {
          values: [this.git.isolation.pathOf(this.downloads)],
          input: asLines(wanted.map(({ commit }) => commit)),
        });
      } finally {
        downloading.clear();
        await downloading.onIdle();
        await Promise.all(wanted.map((each) => rm(fileOf(each), { force: true })));
      }
    });
  }
}
