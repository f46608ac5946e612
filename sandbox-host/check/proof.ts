import type { Signs, Traces } from "./browser/read-page.ts";
import type { ChangedFile, Point } from "./changes/changed-file.ts";
import type { LoadedFiles, Ran } from "./coverage/coverage.ts";

/** What one moment in a tab showed of a change. */
export type Evidence = {
  ran: Ran;
  traces?: Pick<Traces, "words" | "markedFiles" | "selectors"> | undefined;
  /** The project's files that the page asked for by name. */
  requested?: Set<string | undefined>;
  /** Whether its styles differ from those that it had before the change. */
  isRestyled?: boolean;
};

export const signsOf = (files: ChangedFile[]): Signs => ({
  words: files.flatMap(({ words, strings }) => [...strings, ...words]).slice(0, 400),
  selectors: files.flatMap(({ selectors }) => selectors).slice(0, 200),
  classes: files.flatMap(({ classes }) => classes).slice(0, 200),
});

/** What handles an error cannot run in an app that works, so it is asked for only where nothing else changed. */
const required = ({ points }: ChangedFile) => {
  const ordinary = points.filter(({ handlesError }) => !handlesError);
  return ordinary.some(({ scope }) => scope === "function") ? ordinary : points;
};

/** Keeps count of which parts of a change have been seen to run or to show, and which have not. */
export class Proof {
  /** Those that need evidence. One that seemed unused joins them when the app loads it. */
  readonly files: ChangedFile[];
  /** Errors that began in changed code, and that the app kept to itself. */
  readonly swallowed = new Map<string, string | undefined>();
  /** A test that fails without the change and passes with it speaks for the code that nothing counts. */
  isTested = false;
  /** This is false where the server's scripts run with nothing to count their lines. */
  countsScripts = true;
  private readonly ran = new Set<Point>();
  /** The files for which there are counts, though perhaps only zeros. */
  private readonly counted = new Set<string>();
  private readonly seen = new Set<ChangedFile>();
  /** These are the words that a page has shown, and the selectors that have matched. */
  private readonly found = new Set<string>();
  private readonly unused: Set<ChangedFile>;

  constructor(files: ChangedFile[]) {
    this.files = files.filter(({ seemsUnused }) => !seemsUnused);
    this.unused = new Set(files.filter(({ seemsUnused }) => seemsUnused));
  }

  get unproven(): ChangedFile[] {
    return this.files.filter((file) => !this.isProven(file) && !this.carried.includes(file));
  }

  /** Only the tests show that these work. */
  get carried(): ChangedFile[] {
    const isUncounted = ({ kind, path }: ChangedFile) =>
      kind === "unmeasured" ||
      kind === "other" ||
      ((kind === "template" || (kind === "script" && !this.countsScripts)) && !this.counted.has(path));
    return this.isTested ? this.files.filter((file) => isUncounted(file) && !this.isProven(file)) : [];
  }

  /** The points that are still worth looking for. */
  get missing(): Point[] {
    return this.unproven.flatMap(required).filter((point) => !this.ran.has(point));
  }

  get isLogic(): boolean {
    return this.files.some(({ isLogic }) => isLogic);
  }

  get isRestyled(): boolean {
    return this.files.some(({ isRestyled }) => isRestyled);
  }

  /** Whether it changes nothing but looks, in a way that any picture of it must show. */
  get mustLookDifferent(): boolean {
    const isPlain = ({ isLogic, isConditional, reworded }: ChangedFile) =>
      !isLogic && !isConditional && reworded.length === 0;
    return this.isRestyled && this.files.every(isPlain);
  }

  /** Until a page shows its new strings, a file may have changed what the app does. */
  get withUnseenStrings(): ChangedFile[] {
    return this.files.filter(({ strings }) => strings.some((text) => !this.found.has(text)));
  }

  /** Whether a page or a test that ran these files can be different. */
  reaches(ran: (path: string) => boolean | undefined): boolean {
    return this.files.some(({ path, isWide }) => isWide || !/\.([cm]?[jt]sx?|vue|svelte|py)$/.test(path) || ran(path));
  }

  reachesPage(files: LoadedFiles | undefined): boolean {
    return !files || this.reaches((path) => files.get(path));
  }

  isCounted({ path }: ChangedFile): boolean {
    return this.counted.has(path);
  }

  hasRun(point: Point): boolean {
    return this.ran.has(point);
  }

  /** Says whether a moment ran or showed any of the change, beyond loading it. */
  isShownIn({ ran, traces }: Evidence): boolean {
    const marks = ({ path, kind }: ChangedFile) => kind === "template" && traces?.markedFiles.includes(path);
    const traced = (traces?.words.length ?? 0) + (traces?.selectors.length ?? 0);
    return traced > 0 || ran.points.some(({ scope }) => scope === "function") || this.files.some(marks);
  }

  /** Says whether that showed more of the change than its loading. */
  add({ ran, traces, requested, isRestyled }: Evidence): boolean {
    for (const file of this.unused) {
      const { path } = file;
      const isLoaded = ran.files.has(path) || ran.located.includes(path) || requested?.has(path);
      if (!isLoaded && !traces?.markedFiles.includes(path)) continue;
      this.unused.delete(file);
      this.files.push(file);
    }
    const count = () =>
      [...this.ran].filter(({ scope }) => scope === "function").length -
      this.unproven.length -
      this.withUnseenStrings.length;
    const before = count();
    for (const file of ran.located) this.counted.add(file);
    for (const point of ran.points) {
      this.ran.add(point);
      if (point.throws && !point.handlesError && !this.swallowed.has(point.file))
        this.swallowed.set(point.file, undefined);
    }
    for (const { file, message } of ran.thrown) this.swallowed.set(file, message);
    for (const sign of [...(traces?.words ?? []), ...(traces?.selectors ?? [])]) this.found.add(sign);
    for (const file of this.files) {
      const { path, kind, words } = file;
      const showsWords = words.some((word) => traces?.words.includes(word));
      const isSeen =
        (kind === "template" && (showsWords || traces?.markedFiles.includes(path))) ||
        (kind === "style" && (isRestyled || requested?.has(path))) ||
        (kind === "other" && (showsWords || requested?.has(path)));
      if (isSeen) this.seen.add(file);
    }
    return count() > before;
  }

  /** Each changed place in code must have run. The same words may stand anywhere, so they never prove code. */
  private isProven(file: ChangedFile): boolean {
    const { kind, points, selectors } = file;
    if (kind === "migration") return true;
    if (points.length > 0) return required(file).every((point) => this.ran.has(point));
    const isLoaded = this.seen.has(file) || (this.isTested && selectors.length > 0);
    return isLoaded && (selectors.length === 0 || selectors.some((selector) => this.found.has(selector)));
  }
}
