const MAX_REMEMBERED = 200;
/** After the files have gone back, the page still reports what it met before. */
const ECHO_MS = 3_000;

/** A page says these while its server restarts or a hot reload passes through, and when the network fails. */
const PASSING =
  /did not load$|^The page is blank|^The server answered this page|Failed to fetch|Load failed|Network ?Error|ResizeObserver|^Script error|WebSocket closed|aborted|dynamically imported/i;

export const isTelling = (message: string) => !PASSING.test(message);

/** Sorts the errors in the owner's own preview by the version that first had them. */
export class PreviewErrors {
  private readonly onLaterError: (message: string) => void;
  private old: string[] = [];
  private sinceLastVersion: string[] = [];
  /** Set while a change is being checked. */
  private inAttempt: Set<string> | undefined;
  private quietUntil = 0;

  constructor(onLaterError: (message: string) => void) {
    this.onLaterError = onLaterError;
  }

  note(message: string) {
    if ([...this.old, ...this.sinceLastVersion].some((known) => known.includes(message))) return;
    if (this.inAttempt) {
      if (this.inAttempt.size < MAX_REMEMBERED) this.inAttempt.add(message);
    } else if (performance.now() > this.quietUntil) {
      this.sinceLastVersion = [...this.sinceLastVersion, message].slice(-MAX_REMEMBERED);
      if (isTelling(message)) this.onLaterError(message);
    }
  }

  /** The app is known to have had these before its present version. */
  excuse(messages: string[]) {
    this.old = [...new Set([...this.old, ...messages])].slice(-MAX_REMEMBERED);
  }

  /** What was said of an earlier attempt does not count against this one. */
  beginAttempt() {
    this.inAttempt = new Set();
  }

  get duringAttempt(): string[] {
    return [...(this.inAttempt ?? [])].filter((message) => !this.old.some((known) => known.includes(message)));
  }

  /** `isKept` if the change has become the version. Its verdict has then dealt with these errors. */
  endAttempt(isKept: boolean) {
    if (!this.inAttempt) return;
    if (isKept) this.excuse([...this.sinceLastVersion.splice(0), ...this.inAttempt]);
    else this.quietUntil = performance.now() + ECHO_MS;
    this.inAttempt = undefined;
  }

  /** The version is checked again, which clears its mark. An error that comes back sets it again. */
  forgetLaterErrors() {
    this.sinceLastVersion = [];
  }
}
