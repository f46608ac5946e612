import type { Readable } from "node:stream";
import { stripVTControlCharacters } from "node:util";
import { MAX_LOG_LINES } from "../../worker/protocol/limits.ts";

const MAX_LINE_CHARS = 2_000;

/** The last lines of some output, in bounded memory however much is printed. */
export class LogTail {
  private kept: string[] = [];

  get lines(): string[] {
    return this.kept.slice(-MAX_LOG_LINES);
  }

  add(line: string) {
    const text = stripVTControlCharacters(line.slice(0, MAX_LINE_CHARS)).trimEnd();
    if (text) this.kept.push(text);
    if (this.kept.length > 2 * MAX_LOG_LINES) this.kept = this.lines;
  }

  follow(stream: Readable | null) {
    let partial = "";
    stream
      ?.setEncoding("utf8")
      .on("data", (chunk: string) => {
        const lines = (partial + chunk).split(/[\r\n]/);
        partial = lines.pop()?.slice(0, MAX_LINE_CHARS) ?? "";
        for (const line of lines) this.add(line);
      })
      .on("end", () => this.add(partial));
  }
}
