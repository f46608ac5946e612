const INTERVAL_MS = process.stderr.isTTY ? 200 : 5_000;

let shownAt = 0;

/** Rewrites one line on a terminal, and adds a line now and then to a log. */
export function showProgress(doing: string, done: number, total: number) {
  if (done < total && Date.now() - shownAt < INTERVAL_MS) return;
  shownAt = Date.now();
  const line = `${doing}: ${done} of ${total}`;
  process.stderr.write(process.stderr.isTTY ? `\r${line}${done < total ? "" : "\n"}` : `${line}\n`);
}
