import type { GitScripts } from "./git.ts";
import { decodeFile, encodeFile } from "./page-encoding.ts";

export type TextFile = { path: string; content: string };

/** This is the id of a git tree or commit, which names a project's files at one moment. */
export type Tree = string;

/** `entry` is a file's mode and blob id, which are zeros if there is no file. */
export type Entry = { path: string; entry: string };
export type Change = Entry & { kind: "created" | "modified" | "deleted"; oldEntry: string };

/** Larger files are data or build output, not something that a person wrote. */
const MAX_TEXT_FILE_BYTES = 2 * 1024 * 1024;
/** This bounds how long one answer blocks the event loop. */
const FILES_PER_READ = 200;

const KINDS: Record<string, Change["kind"]> = { A: "created", D: "deleted" };

/** Reads git's raw diff format, as listed under `-z`. */
export const parseChanges = (fields: string[]): Change[] =>
  Array.from({ length: fields.length / 2 }, (_, index) => {
    const [oldMode, mode, oldBlob, blob, status = ""] = fields[2 * index]?.slice(1).split(" ") ?? [];
    const path = fields[2 * index + 1] ?? "";
    return { path, kind: KINDS[status] ?? "modified", entry: `${mode} ${blob}`, oldEntry: `${oldMode} ${oldBlob}` };
  });

export const changesBetween = async (git: GitScripts, from: Tree, to: Tree) =>
  parseChanges(await git.list('git diff-tree -r --no-renames -z "$1" "$2"', { values: [from, to] }));

/** Reads the lines of `git ls-files --stage`. */
export const parseEntries = (lines: string[]): Entry[] =>
  lines.map((line) => ({ path: line.slice(line.indexOf("\t") + 1), entry: line.split(" ", 2).join(" ") }));

// These build git's fast-import format, which writes any number of files in one go.
export const importedCommit = (branch: string) =>
  `commit refs/heads/${branch}\ncommitter reshape <reshape@reshape.local> now\ndata 6\nImport\n`;
export const importedFile = (mode: string, path: string, bytes: number) =>
  `M ${mode} inline "${path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"\ndata ${bytes}\n`;
export const FAST_IMPORT = "git fast-import --quiet --force --done --date-format=now";

// Finding a path in a tree means reading its whole folder, so each tree is read into an index once.
const LOOK_UP = `
  export GIT_INDEX_FILE="$GIT_DIR/lookup-$1"
  [ -f "$GIT_INDEX_FILE" ] || { rm -f "$GIT_DIR"/lookup-*; git read-tree "$1"; }
  shift`;

// Each file follows a line with its size and its position in the request.
const READ = `
  { git cat-file --batch-check='%(objectname) %(objectsize) %(objecttype)' || kill $$; } |
    awk 'NF == 3 && $3 == "blob" && $2 <= ${MAX_TEXT_FILE_BYTES} { print $1, NR - 1 }' |
    git cat-file --batch='%(objectsize) %(rest)'`;

/** Reads a project's files at one moment. They come from git, so neither Codex nor the app can change them. */
export class Files {
  private readonly git: GitScripts;
  private readonly tree: Tree;

  constructor(git: GitScripts, tree: Tree) {
    this.git = git;
    this.tree = tree;
  }

  paths(): Promise<string[]> {
    return this.list("git ls-files -z");
  }

  treeId(): Promise<Tree> {
    return this.git.hash('git rev-parse "$1^{tree}"', { values: [this.tree] });
  }

  /** Reads a file that is known to exist, however large it is, or only its first `maxBytes`. */
  textOf(path: string, maxBytes?: number): Promise<string> {
    const script = `git cat-file blob "$1:$2"${maxBytes ? ` | head -c ${maxBytes}` : ""}`;
    return this.git.text(script, { values: [this.tree, path] });
  }

  /** Returns a fingerprint that changes whenever a file with one of these names does, in any folder. */
  versionsOf(names: string[]): Promise<string> {
    const values = [this.tree, ...names.map((name) => `:(glob)**/${name}`)];
    return this.git.text(`${LOOK_UP}\ngit ls-files --stage -- "$@"`, { values });
  }

  /** Returns the text files that contain one of the words, ignoring case. */
  pathsContaining(...words: string[]): Promise<string[]> {
    return this.list('git grep --cached -IFilz "$@" || test $? = 1', ...words.flatMap((word) => ["-e", word]));
  }

  /** Returns the text files that match an extended regular expression. */
  pathsMatching(pattern: string): Promise<string[]> {
    return this.list('git grep --cached -IElz -e "$1" || test $? = 1', pattern);
  }

  /** Leaves out files that are absent, too large or not text. */
  async read(wanted: string[]): Promise<TextFile[]> {
    const files: TextFile[] = [];
    for (const rest = wanted.filter((path) => !/[\r\n]/.test(path)); rest.length > 0; ) {
      const paths = rest.splice(0, FILES_PER_READ);
      const input = paths.map((path) => `:0:${path}\n`).join("");
      const output = await this.git.bytes(LOOK_UP + READ, { values: [this.tree], input });
      for (let offset = 0; offset < output.length; ) {
        const start = output.indexOf("\n", offset) + 1;
        const [size = 0, position = 0] = output.toString("latin1", offset, start).split(" ").map(Number);
        offset = start + size + 1;
        const path = paths[position] ?? "";
        const content = decodeFile(path, output.subarray(start, start + size));
        if (content !== undefined) files.push({ path, content });
      }
    }
    return files;
  }

  /** Returns a new tree in which these files are written. */
  async with(writes: TextFile[]): Promise<Tree> {
    const [tree = "", ...listing] = await this.git.list(
      `printf '%s\\0' "$(git rev-parse "$1^{tree}")"${LOOK_UP}\ngit ls-files -z --stage`,
      { values: [this.tree] },
    );
    const programs = new Set(parseEntries(listing.filter((line) => line.startsWith("100755"))).map(({ path }) => path));
    const files = writes.flatMap(({ path, content }) => {
      const bytes = encodeFile(path, content);
      return [importedFile(programs.has(path) ? "100755" : "100644", path, bytes.length), bytes, "\n"];
    });
    const parts = [`${importedCommit("draft")}M 040000 ${tree} ""\n`, ...files, 'ls ""\ndone\n'];
    const input = Buffer.concat(parts.map((part) => Buffer.from(part)));
    return (await this.git.text(FAST_IMPORT, { input })).split(/\s/)[2] ?? "";
  }

  private list(script: string, ...values: string[]) {
    return this.git.list(`${LOOK_UP}\n${script}`, { values: [this.tree, ...values] });
  }
}
