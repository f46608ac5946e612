import { readFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import type { Isolation, Mount } from "../sandbox/sandbox.ts";
import { writeAtomically } from "../sandbox/write-atomically.ts";
import { type Change, type Entry, parseChanges, parseEntries, type TextFile, type Tree } from "../source/files.ts";
import { GENERATED_FOLDERS, Git, INITIALISE, PACKAGE_FOLDERS } from "../source/git.ts";
import { decodeFile } from "../source/page-encoding.ts";

const NO_FILE = `000000 ${"0".repeat(40)}`;
/** This entry is recorded before a file is written, so that half a file is never taken for the app's data. */
const UNKNOWN = `100644 ${"1".repeat(40)}`;
const SUBMODULE = "160000";
const MAX_REWRITTEN = { files: 50, bytes: 2 * 1024 ** 2 };

/** Maps a source file's entry and path to what the app had put there. An empty list means that it deleted it. */
const Kept = z.record(z.string(), z.array(z.object({ path: z.string(), entry: z.string() })));
const keyOf = (entry: string, path: string) => `${entry} ${path}`;

const asIndexInfo = (entries: Entry[]) => entries.map(({ entry, path }) => `${entry}\t${path}\0`).join("");
const unknown = (paths: string[]) => paths.map((path) => ({ path, entry: UNKNOWN }));
const isNested = (a: string, b: string) => a.startsWith(`${b}/`) || b.startsWith(`${a}/`);

const WITH_HISTORY = 'export GIT_ALTERNATE_OBJECT_DIRECTORIES="$1/objects"';

/** A killed script may have left the index or its lock behind. */
const newIndex = (name: string) => `
  export GIT_INDEX_FILE="$GIT_DIR/${name}"
  rm -f "$GIT_INDEX_FILE" "$GIT_INDEX_FILE.lock"`;

// Lists the files at the given paths, or in their way. Any that differ are stored in the ledger's own objects.
const INSPECT = `${newIndex("standing")}
  git update-index -z --index-info
  git ls-files -z --killed > "$GIT_DIR/in-the-way"
  git update-index -q --refresh -z --add --replace --stdin < "$GIT_DIR/in-the-way"
  git add --update
  git ls-files -z --stage`;

// Replaces the files that INSPECT found with the given files.
const WRITE = `${WITH_HISTORY}${newIndex("wanted")}
  git update-index -z --index-info
  tree=$(git write-tree)
  GIT_INDEX_FILE="$GIT_DIR/standing" git read-tree --reset -u "$tree"
  rm -f "$GIT_DIR/standing" "$GIT_DIR/wanted"`;

/**
 * Records which source files a running copy was given, in a git index. Whatever differs from that is the app's data.
 * Data that a source file overwrites is kept, and returns when the source file that it was based on returns.
 */
export class Ledger {
  private readonly git: Git;
  private readonly history: string;
  private readonly keptFile: string;

  constructor(isolation: Isolation, folder: Mount, copy: Mount, history: Mount) {
    this.git = new Git(isolation, folder, copy, [{ ...history, writable: false }]);
    this.history = isolation.pathOf(history);
    this.keptFile = join(folder.host, "kept.json");
  }

  async open() {
    await this.git.bytes(INITIALISE);
  }

  /** Writes only the files that differ. `replaced` lists those in which the app had data. */
  async copy(tree: Tree): Promise<{ changes: Change[]; replaced: string[] }> {
    const script = `${WITH_HISTORY}\ngit diff-index --cached -R --no-renames -z "$2"`;
    const changes = parseChanges(await this.git.list(script, { values: [this.history, tree] }));
    return { changes, replaced: await this.write(changes) };
  }

  /** Makes the next `copy` rewrite these paths from the source, whatever they hold by then. */
  invalidate(paths: string[]) {
    return this.record(unknown(paths));
  }

  /** Removes all that the next `copy` and install would bring back. */
  async removeAllButData() {
    const generated = GENERATED_FOLDERS.map((name) => `-name ${name}`).join(" -o ");
    // Generated folders go first, since every later step needs some free disk space.
    await this.git.bytes(`find . \\( ${generated} \\) -prune -exec rm -rf {} +`);
    const rewritten = new Set(await this.git.list("git update-index -q --refresh; git diff-files -z --name-only"));
    const removals = parseEntries(await this.git.list("git ls-files -z --stage")).flatMap(({ path, entry }) => {
      const oldEntry = path.split("/").some((name) => GENERATED_FOLDERS.includes(name)) ? UNKNOWN : entry;
      return rewritten.has(path) && oldEntry !== UNKNOWN ? [] : [{ path, oldEntry }];
    });
    await this.write(removals.map((removal) => ({ ...removal, kind: "deleted", entry: NO_FILE })));
  }

  /** Lists what the app has written, in Latin-1 to keep each name's bytes, and the source files that it has deleted. */
  async listData(): Promise<{ written: string[]; deleted: string[] }> {
    const script = `${WITH_HISTORY}
      git update-index -q --refresh
      git diff-files -z --name-only --diff-filter=MT --ignore-submodules
      git ls-files -z --others --directory --exclude-from="$GIT_DIR/info/exclude"`;
    const written = (await this.git.bytes(script, { values: [this.history] }))
      .toString("latin1")
      .split("\0")
      .slice(0, -1);
    const deleted = await this.git.list("git diff-files -z --name-only --diff-filter=D --ignore-submodules");
    return { written, deleted };
  }

  /** Leaves out what is large, or not text. */
  async rewritten(): Promise<TextFile[]> {
    const script = `${WITH_HISTORY}\ngit update-index -q --refresh; git diff-files -z --name-only --diff-filter=M --ignore-submodules`;
    const files: TextFile[] = [];
    for (const path of (await this.git.list(script, { values: [this.history] })).slice(0, MAX_REWRITTEN.files)) {
      const bytes = await this.git.bytes(`[ -L "./$1" ] || head -c ${MAX_REWRITTEN.bytes} "./$1"`, { values: [path] });
      const content = bytes.length < MAX_REWRITTEN.bytes ? decodeFile(path, bytes) : undefined;
      if (content !== undefined) files.push({ path, content });
    }
    return files;
  }

  async remove(paths: string[]) {
    if (paths.length > 0) await this.git.bytes("xargs -0 rm -f --", { input: paths.join("\0") });
  }

  /** Removes the app's data, and leaves only the packages and the source files as they were given. */
  async removeData(keepsGenerated: boolean) {
    const kept = (keepsGenerated ? GENERATED_FOLDERS : PACKAGE_FOLDERS).map((name) => `-e ${name}`).join(" ");
    await this.git.bytes(`${WITH_HISTORY}\ngit clean -ffdxq ${kept}; git checkout-index --all --force -u`, {
      values: [this.history],
    });
    await this.keep({});
  }

  close() {
    return this.git.close();
  }

  private async write(changes: Change[]): Promise<string[]> {
    if (changes.length === 0) return [];
    const displaced = await this.dataAt(changes);
    const kept = Kept.parse(JSON.parse(await readFile(this.keptFile, "utf8").catch(ifAbsent)));
    for (const { oldEntry, path, files } of displaced) kept[keyOf(oldEntry, path)] = files;
    if (displaced.length > 0) await this.keep(kept);

    const wanted = changes.flatMap((change) => kept[keyOf(change.entry, change.path)] ?? [change]);
    await this.invalidate(changes.map(({ path }) => path));
    await this.git.bytes(WRITE, { values: [this.history], input: asIndexInfo(wanted) });
    await this.record(changes);

    const returned = changes.map(({ entry, path }) => keyOf(entry, path)).filter((key) => key in kept);
    for (const key of returned) delete kept[key];
    if (returned.length > 0) await this.keep(kept);
    return displaced.filter(({ files }) => files.length > 0).map(({ path }) => path);
  }

  /** Returns the changes whose paths no longer hold what we wrote there, each with the files found instead. */
  private async dataAt(all: Change[]) {
    const changes = all.filter(
      ({ entry, oldEntry }) => !entry.startsWith(SUBMODULE) && !oldEntry.startsWith(SUBMODULE),
    );
    // When a file and a folder swap places, git keeps the later entry, so created paths must come last.
    const expected = changes
      .toSorted((a, b) => Number(a.kind === "created") - Number(b.kind === "created"))
      .map(({ path, oldEntry }) => ({ path, entry: oldEntry === NO_FILE ? UNKNOWN : oldEntry }));
    const standing = parseEntries(await this.git.list(INSPECT, { input: asIndexInfo(expected) }));
    const paths = new Set(changes.map(({ path }) => path));
    const met = Map.groupBy(standing, ({ path }) =>
      paths.has(path) ? path : changes.find((change) => isNested(change.path, path))?.path,
    );
    return changes.flatMap(({ path, oldEntry }) => {
      const files = met.get(path) ?? [];
      const left = oldEntry === NO_FILE ? [] : [{ path, entry: oldEntry }];
      return oldEntry === UNKNOWN || asIndexInfo(files) === asIndexInfo(left) ? [] : [{ path, oldEntry, files }];
    });
  }

  private async record(entries: Entry[]) {
    await this.git.bytes('rm -f "$GIT_DIR/index.lock"; git update-index -z --index-info', {
      input: asIndexInfo(entries),
    });
  }

  private async keep(kept: z.infer<typeof Kept>) {
    await writeAtomically(this.keptFile, JSON.stringify(kept));
  }
}

function ifAbsent(error: NodeJS.ErrnoException) {
  if (error.code !== "ENOENT") throw error;
  return "{}";
}
