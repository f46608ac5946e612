import type { Traces } from "./browser/tab.ts";
import type { ChangedFile, Point } from "./changes/changed-file.ts";
import type { Functions, Ran } from "./coverage/coverage.ts";

/** What one moment in a tab showed of a change. */
export type Evidence = {
  ran: Ran;
  traces?: Traces | undefined;
  /** The project's files that the page asked for by name. */
  requested?: Set<string | undefined>;
  /** Whether its styles differ from those that it had before the change. */
  isRestyled?: boolean;
};

/** What handles an error cannot run in an app that works, so it is asked for only where nothing else changed. */
const required = ({ points }: ChangedFile) => {
  const ordinary = points.filter(({ handlesError }) => !handlesError);
  return ordinary.some(({ scope }) => scope === "function") ? ordinary : points;
};

/** Keeps count of which parts of a change have been seen to run, and which have not. */
export class Proof {
  /** Those that need evidence. One that seemed unused joins them when the app loads it. */
  readonly files: ChangedFile[];
  /** Errors that began in changed code, and that the app kept to itself. */
  readonly swallowed = new Map<string, string | undefined>();
  private readonly ran = new Set<Point>();
  /** The files for which there are counts, though perhaps only zeros. */
  private readonly counted = new Set<string>();
  private readonly seen = new Set<ChangedFile>();
  private readonly unused: Set<ChangedFile>;

  constructor(files: ChangedFile[]) {
    this.files = files.filter(({ seemsUnused }) => !seemsUnused);
    this.unused = new Set(files.filter(({ seemsUnused }) => seemsUnused));
  }

  get unproven(): ChangedFile[] {
    return this.files.filter((file) => !this.isProven(file));
  }

  /** The points that are still worth looking for. */
  get missing(): Point[] {
    return this.unproven.flatMap(required).filter((point) => !this.ran.has(point));
  }

  /** Whether the change holds anything that can fail. */
  get isCode(): boolean {
    return this.files.some(({ points }) => points.some(({ isRisky }) => isRisky));
  }

  get words(): string[] {
    return this.files.flatMap(({ words }) => words).slice(0, 200);
  }

  /** Whether a page that runs these functions can be different. Only a change inside functions has a known reach. */
  reaches(functions: Functions): boolean {
    return this.files.some(
      ({ path, kind, points }) =>
        kind !== "script" || points.some(({ scope }) => scope !== "function") || (functions.get(path)?.size ?? 0) > 0,
    );
  }

  isCounted({ path }: ChangedFile): boolean {
    return this.counted.has(path);
  }

  hasRun(point: Point): boolean {
    return this.ran.has(point);
  }

  /** Says whether that showed more of the change than its loading. */
  add({ ran, traces, requested, isRestyled }: Evidence): boolean {
    for (const file of this.unused) {
      const { path } = file;
      const isLoaded = ran.functions.has(path) || ran.located.includes(path) || requested?.has(path);
      if (!isLoaded && !traces?.markedFiles.includes(path)) continue;
      this.unused.delete(file);
      this.files.push(file);
    }
    const count = () =>
      this.ran
        .values()
        .filter(({ scope }) => scope === "function")
        .toArray().length - this.unproven.length;
    const before = count();
    for (const file of ran.located) this.counted.add(file);
    for (const point of ran.points) {
      this.ran.add(point);
      if (point.throws && !this.swallowed.has(point.file)) this.swallowed.set(point.file, undefined);
    }
    for (const { file, message } of ran.thrown) this.swallowed.set(file, message);
    for (const file of this.files) {
      const { path, kind, words } = file;
      const showsWords = words.some((word) => traces?.words.includes(word));
      const signs = {
        template: showsWords || traces?.markedFiles.includes(path),
        style: isRestyled || requested?.has(path),
        other: showsWords || requested?.has(path),
        script: false,
        unmeasured: false,
        deleted: false,
      };
      if (signs[kind]) this.seen.add(file);
    }
    return count() > before;
  }

  /** Each changed place in code must have run. The same words may stand anywhere, so they never prove code. */
  private isProven(file: ChangedFile): boolean {
    return file.points.length > 0 ? required(file).every((point) => this.ran.has(point)) : this.seen.has(file);
  }
}
