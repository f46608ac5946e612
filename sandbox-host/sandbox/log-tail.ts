import type { Readable } from "node:stream";
import { stripVTControlCharacters } from "node:util";
import { MAX_LOG_LINES } from "../../worker/protocol/common/limits.ts";

const MAX_LINE_CHARS = 2_000;
/** Hiding shorter values, such as "1" or "true", would garble the log and protect nothing. */
const MIN_SECRET_CHARS = 6;

/** Keeps the last lines of some output, in bounded memory however much is printed, and with no secret in them. */
export class LogTail {
  private kept: string[] = [];
  private total = 0;
  private lastMark = 0;
  private secrets: string[] = [];
  private readonly maxLines: number;

  constructor(maxLines = MAX_LOG_LINES) {
    this.maxLines = maxLines;
  }

  get lines(): string[] {
    return this.kept.slice(-this.maxLines);
  }

  clear() {
    this.kept = [];
  }

  hide(values: string[]) {
    const parts = values.flatMap((value) => [...value.split(/\r?\n/), encodeURIComponent(value.toWellFormed())]);
    const all = new Set([...this.secrets, ...parts.filter(({ length }) => length >= MIN_SECRET_CHARS)]);
    if (all.size === this.secrets.length) return;
    this.secrets = [...all].sort((a, b) => b.length - a.length);
    this.kept = this.kept.map((line) => this.redact(line));
  }

  redact(text: string): string {
    return this.secrets.reduce((rest, secret) => rest.replaceAll(secret, "[hidden]"), text);
  }

  add(line: string) {
    const text = this.redact(stripVTControlCharacters(line)).slice(0, MAX_LINE_CHARS).trimEnd();
    if (!text) return;
    this.total++;
    if (this.kept.push(text) > 2 * this.maxLines) this.kept = this.lines;
  }

  /** Adds a line unless the current command has it already. */
  addOnce(line: string) {
    if (!this.since(this.lastMark).includes(line)) this.add(line);
  }

  /** Notes a command, and returns a mark for `since`. */
  announce(command: string): number {
    this.add(`$ ${command}`);
    this.lastMark = this.total;
    return this.total;
  }

  since(mark: number): string[] {
    return this.total > mark ? this.lines.slice(mark - this.total) : [];
  }

  follow(stream: Readable | null) {
    let partial = "";
    stream
      ?.setEncoding("utf8")
      .on("data", (chunk: string) => {
        const lines = (partial + chunk).split(/[\r\n]/);
        // A partial line may be far longer than a kept one, so that a secret is never cut in two before it is hidden.
        partial = lines.pop()?.slice(0, 64 * MAX_LINE_CHARS) ?? "";
        for (const line of lines) this.add(line);
      })
      .on("end", () => this.add(partial));
  }
}
