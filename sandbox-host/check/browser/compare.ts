import { MAX_PROBLEMS, type PageReport, type Problem } from "./report.ts";

const STACK_FRAME = /^\s*at .*[/:]/;
/** Quoted source, as Babel, Rollup, Oxc and SWC draw it. It shifts with every edit nearby. */
const CODE_FRAME = /^[\s>]*\d*\s*[|│┆·╰:]/;

type Said = { kind: string; message: string };

/** What stays of a message when the same fault shows again after an unrelated edit or a restart. */
export function essence({ kind, message }: Said): string {
  const lines = message.split("\n");
  const words = lines.filter((line) => !STACK_FRAME.test(line) && !CODE_FRAME.test(line));
  // The same words from another file are another fault, but a function may have been renamed.
  const file = lines.find((line) => STACK_FRAME.test(line))?.replace(/^\s*at (.*? \()?|\)$/g, "");
  const text = [...words, file ?? ""]
    .join(" ")
    .replaceAll(/\?[\w.%-]+=[^\s:)'"]*/g, "")
    .replaceAll(/\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b/gi, "0")
    .replaceAll(/[-._](?=[a-z]*[\dA-Z_-])[\w-]{8}(?=\.(m?js|css)\b)/g, "")
    .replaceAll(/(?<![a-z\d])(?=[a-f]*\d)[\da-f]{6,}(?![a-z\d])/gi, "0")
    .replaceAll(/\b(Mon|Tue|Wed|Thu|Fri|Sat|Sun),? (\w{3} \d+|\d+ \w{3})\b|\b\d+T\d+/g, "0")
    .replaceAll(/\b\d+/g, "0")
    .replaceAll(/[\s─]+/g, " ");
  return `${kind} ${text.trim()}`;
}

export const sameProblem = (a: Said, b: Said): boolean => essence(a) === essence(b);

/** The first of each, up to the limit for a page. */
export function distinct(problems: Problem[]): Problem[] {
  const groups = Map.groupBy(problems, essence).values();
  return groups
    .flatMap((group) => group.slice(0, 1))
    .take(MAX_PROBLEMS)
    .toArray();
}

const isBlank = ({ kind }: Problem) => kind === "blank_page";

/** What a change is to blame for: each problem once, with the first page that has it. */
export function newProblems(before: Omit<PageReport, "links">[], after: PageReport[]): (Problem & { path: string })[] {
  const known = new Set(before.flatMap(({ problems }) => problems.map(essence)));
  const found: (Problem & { path: string })[] = [];
  for (const { path, problems } of after) {
    const faults = problems.filter((problem) => !isBlank(problem) && !known.has(essence(problem)));
    // All blank pages look alike, so one that was always blank must not excuse another that used to work.
    const earlier = before.find((page) => page.path === path && page.reached);
    const wasSo = (blank: Problem) => (earlier ? earlier.problems.some(isBlank) : known.has(essence(blank)));
    // Beside a new fault, being blank is only its effect.
    const blamed = faults.length > 0 ? faults : problems.filter((problem) => isBlank(problem) && !wasSo(problem));
    for (const problem of blamed) {
      if (!found.some((other) => sameProblem(other, problem))) found.push({ ...problem, path });
    }
  }
  return found;
}
