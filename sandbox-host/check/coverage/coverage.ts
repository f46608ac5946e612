import { keepNewest } from "../../sandbox/keep-newest.ts";
import { runInWorker } from "../../sandbox/threads.ts";
import type { Visit } from "../browser/app-client.ts";
import type { ChangedFile, Point } from "../changes/changed-file.ts";
import type { Layout, default as layOut } from "./layout.ts";
import type { ProjectPaths } from "./project-paths.ts";
import { ranAt, type ScriptRun } from "./script-run.ts";
import { keptSourceMap } from "./server-coverage.ts";

/** A larger script with no map is a bundle, in which nothing can be found. */
const MAX_UNMAPPED_CHARS = 500_000;
const MAX_KNOWN_BUNDLES = 200;

/** Tells for each file that was loaded whether any of its functions ran. */
export type LoadedFiles = Map<string, boolean>;
/** `located` are the changed files whose points were found in some script, run or not. */
export type Ran = {
  files: LoadedFiles;
  points: Point[];
  located: string[];
  thrown: { file: string; message: string }[];
};

/** Which files each bundle holds, by its key. It outlasts a check, since most bundles outlast a change. */
export type KnownBundles = Map<string, Layout["spans"]>;

/** Turns the counts of served scripts into the project's own files, and into the points of one change. */
export class Coverage {
  readonly paths: ProjectPaths;
  private readonly files: ChangedFile[];
  private readonly bundles: KnownBundles;
  private readonly layouts = new Map<string, Layout>();

  constructor(paths: ProjectPaths, bundles: KnownBundles, changed: ChangedFile[] = []) {
    this.paths = paths;
    this.bundles = bundles;
    this.files = changed.filter(({ points }) => points.length > 0);
  }

  async read(runs: ScriptRun[], visit: Visit): Promise<Ran> {
    const ran: Ran = { files: new Map(), points: [], located: [], thrown: [] };
    for (const run of runs) {
      const own = this.paths.find(run.url);
      // A script can be gone with its page before it is read.
      const layout = await this.layoutOf(run, own, visit).catch(() => void visit.signal.throwIfAborted());
      const spans = own ? [{ name: own, start: 1, end: Number.POSITIVE_INFINITY }] : (this.bundles.get(run.key) ?? []);
      for (const span of spans) this.noteFile(ran.files, run, span);
      if (!layout) continue;
      const hasRun = ({ id, scope }: Point) =>
        (scope !== "function" || !run.showsLoadingOnly) &&
        layout.offsets.get(id)?.some((at) => ranAt(run.functions, at));
      ran.points.push(...this.files.flatMap(({ points }) => points.filter(hasRun)));
      ran.located.push(
        ...this.files.filter(({ points }) => points.some(({ id }) => layout.offsets.has(id))).map(({ path }) => path),
      );
      for (const { line, message } of run.thrown) {
        const file = layout.changedLines.get(line);
        if (file) ran.thrown.push({ file, message });
      }
    }
    return ran;
  }

  private noteFile(all: LoadedFiles, run: ScriptRun, { name, start, end }: Layout["spans"][number]) {
    const file = this.paths.find(name);
    const hasRun = ({ functionName, ranges: [range] }: ScriptRun["functions"][number]) => {
      const { startOffset = 0, count = 0 } = range ?? {};
      const isOwn = (startOffset >= start || (startOffset === 0 && functionName && start <= 1)) && startOffset <= end;
      return isOwn && count > 0 && !functionName.startsWith("$Refresh");
    };
    if (file) all.set(file, all.get(file) || run.functions.some(hasRun));
  }

  /** Undefined for a script that tells nothing more than its address does. */
  private async layoutOf(run: ScriptRun, own: string | undefined, visit: Visit): Promise<Layout | undefined> {
    const { key, hasMap, length = 0 } = run;
    const spans = own ? [{ name: own }] : this.bundles.get(key);
    const held = spans?.length ? spans.map(({ name }) => this.paths.find(name)) : undefined;
    const files = this.files.filter(({ path }) => held?.includes(path) ?? true);
    const isNewBundle = hasMap && !spans;
    if ((files.length === 0 && !isNewBundle) || (!hasMap && length > MAX_UNMAPPED_CHARS)) return undefined;
    if (this.layouts.has(key)) return this.layouts.get(key);

    const [script, kept] = await Promise.all([run.read(), own && !hasMap ? keptSourceMap(visit, own) : undefined]);
    const input = { script: { ...script, map: script.map ?? kept }, files };
    const layout = await runInWorker<typeof layOut>(import.meta.resolve("./layout.ts"), input, {
      signal: visit.signal,
    });
    this.layouts.set(key, layout);
    if (isNewBundle) this.bundles.set(key, layout.spans);
    keepNewest(this.bundles, MAX_KNOWN_BUNDLES);
    return layout;
  }
}
