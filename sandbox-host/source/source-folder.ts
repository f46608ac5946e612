import type { Mount } from "../sandbox/sandbox.ts";
import { appSourceAmong } from "./app-source.ts";
import { Files, type Tree } from "./files.ts";
import { CHECK_OUT, GENERATED_FOLDERS, type GitScripts } from "./git.ts";
import { keepFormat } from "./keep-format.ts";

/** `ignored` lists the files that were written but are not part of the tree. */
export type Staged = { tree: Tree; ignored: string[] };

/** Matches the by-products of running a project's tools, which nobody means to keep. */
const BY_PRODUCT = /\.(log|tsbuildinfo)$|install-state\.gz$|(^|\/)\.\w*cache$/;
/** These folders hold by-products too, unless the app has its own folder of such a name. */
const IN_TOOL_FOLDER = /(^|\/)(coverage|__pycache__|\.\w*cache)\//;

const isWorthNaming = (path: string) =>
  !BY_PRODUCT.test(path) && !path.split("/").some((name) => GENERATED_FOLDERS.includes(name));

const RESET = `rm -f "$GIT_DIR/index.lock"${CHECK_OUT}`;

// A nested .git is removed, or git would record that folder as a bare pointer without its files.
const STAGE = `
  find . -name node_modules -prune -o -path './*/.git' -prune -exec rm -rf {} +
  git add --all
  printf '%s\\0' "$(git write-tree)"
  git ls-files -z --others --ignored --exclude-standard ${GENERATED_FOLDERS.map((name) => `':(exclude,glob)**/${name}/**'`).join(" ")}`;

/** Holds the source as a folder for Codex to edit. Nothing runs from it, and only a turn writes to it. */
export class SourceFolder {
  readonly folder: Mount;
  private readonly git: GitScripts;
  private madeAhead: Tree | undefined;

  constructor(git: GitScripts, folder: Mount) {
    this.folder = folder;
    this.git = git;
  }

  /** Leaves exactly this tree in the folder, beside the packages, or throws. */
  async reset(tree: Tree) {
    const isDone = this.madeAhead === tree;
    this.madeAhead = undefined;
    if (!isDone) await this.git.bytes(RESET, { values: [tree] });
  }

  /** Resets the folder between turns, when nothing writes there, so that the next reset to this tree is free. */
  async resetAhead(tree: Tree) {
    await this.reset(tree);
    this.madeAhead = tree;
  }

  /** Writes only the files in which a tree differs from what was last staged. */
  async apply(tree: Tree) {
    await this.git.bytes('git read-tree -m -u "$(git write-tree)" "$1"', { values: [tree] });
  }

  /** Returns the folder's contents as a tree. `start` is the tree that the folder was reset to. */
  async stage(start: Tree): Promise<Staged> {
    const [tree = "", ...ignored] = await this.git.list(STAGE);
    const { own = [], doubtful = [] } = Object.groupBy(ignored.filter(isWorthNaming), (path) =>
      IN_TOOL_FOLDER.test(path) ? "doubtful" : "own",
    );
    const wanted = await appSourceAmong(new Files(this.git, tree), doubtful);
    return { tree: await keepFormat(this.git, start, tree), ignored: [...own, ...wanted] };
  }
}
