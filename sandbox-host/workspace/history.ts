import { createWriteStream } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { CHECKPOINT_FORMAT, type Checkpoint } from "../../worker/protocol/host.ts";
import type { Template } from "../../worker/protocol/sessions.ts";
import type { BlobStore } from "../session/blob-store.ts";
import type { Change } from "./files.ts";
import type { Git } from "./git.ts";
import { templateFolder } from "./template-modules.ts";

// The attributes overrule a project's own, so that files are stored byte for byte. A killed git leaves locks behind.
const INITIALISE = `
  git init --quiet --template=
  git symbolic-ref HEAD refs/heads/main
  mkdir -p "$GIT_DIR/info"
  echo '* -text -filter -ident -working-tree-encoding' > "$GIT_DIR/info/attributes"
  echo node_modules > "$GIT_DIR/info/exclude"
  rm -f "$GIT_DIR"/*.lock "$GIT_DIR"/refs/heads/*.lock`;

/** A session's commits. A commit becomes the head only once it is stored as a checkpoint. */
export class History {
  private readonly git: Git;
  private readonly blobs: BlobStore;
  private head: string | undefined;

  constructor(git: Git, blobs: BlobStore) {
    this.git = git;
    this.blobs = blobs;
  }

  /** Returns the first commit, which is still to be stored. */
  createFrom(template: Template): Promise<string> {
    const source = templateFolder(template);
    const script = `${INITIALISE}
      git read-tree --empty
      git --work-tree="$1" add --all
      tree=$(git write-tree)
      git read-tree --empty
      git read-tree --reset -u "$tree"
      git clean -ffdq
      git commit-tree -m 'Starting point' "$tree"`;
    return this.git.hash(script, { values: [this.git.isolation.pathOf(source)], mounts: [source] });
  }

  /** Makes the workspace equal to the last checkpoint, fetching only the commits that this host lacks. */
  async restore(checkpoints: Checkpoint[]) {
    const { downloads } = this.git.folders;
    const input = checkpoints.map(({ commit }) => `${commit}\n`).join("");
    const found = await this.git.text(`${INITIALISE}\ngit cat-file --batch-check`, { input });
    const missing = checkpoints.filter(({ commit }) => found.includes(`${commit} missing`));
    for (const { commit, bundle } of missing) {
      await pipeline(this.blobs.download(bundle), createWriteStream(join(downloads.host, commit)));
    }
    const head = checkpoints.at(-1)?.commit ?? "";
    const script = `
      while read -r commit; do git bundle unbundle "$1/$commit" < /dev/null; done
      git update-ref refs/heads/main "$2"
      git reset --quiet --hard
      git clean -ffdq`;
    await this.git.run(script, {
      values: [this.git.isolation.pathOf(downloads), head],
      input: missing.map(({ commit }) => `${commit}\n`).join(""),
      mounts: [downloads],
    });
    for (const { commit } of missing) await rm(join(downloads.host, commit));
    this.head = head;
  }

  /** Commits these changes alone, so that what a dev server wrote for itself stays out. */
  commit(changes: Change[], title: string): Promise<string> {
    const script = `
      export GIT_INDEX_FILE="$GIT_DIR/commit-index"
      git read-tree "$1"
      git update-index -z --index-info
      git commit-tree -p "$1" -m "$2" "$(git write-tree)"`;
    const input = changes.map(({ mode, blob, path }) => `${mode} ${blob}\t${path}\0`).join("");
    return this.git.hash(script, { values: [this.head ?? "", title], input });
  }

  async store(commit: string): Promise<Checkpoint> {
    const script = `git update-ref refs/heads/main "$1"; shift; git bundle create --quiet - refs/heads/main "$@"`;
    const bundling = this.git.run(script, { values: this.head ? [commit, `^${this.head}`] : [commit], buffer: false });
    const [bundle] = await Promise.all([this.blobs.upload(bundling.stdout), bundling]);
    this.head = commit;
    return { format: CHECKPOINT_FORMAT, commit, bundle };
  }
}
