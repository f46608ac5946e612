const MAX_QUOTE_CHARS = 140;
const MAX_OUTPUT_CHARS = 6_000;
const MAX_NAMED = 15;
const MAX_LINES_OF_A_REASON = 3;

/** Matches how Vitest, Jest, Node, TAP, Mocha, pytest and unittest name a failing test. */
const FAILED_TEST =
  /^\s*(?:FAIL\s+(?=.* [>[] )|● (?!Console)|✖ (?!failing tests|\d+ problem)|not ok \d+ - |FAILED (?=\S+::)|(?:FAIL|ERROR): (?=test))(.+?)(?:(?<=::\S+) - .*| \([\d.]+ ?ms\)| \[ .* \])?$/;
const SAYS_FAILURE = /\berror\b|Error\b|\bfail(ed|ure)?\b|[✖×✗━]|not ok/i;
/** These lines are skipped: counts change with any finding, and package managers end every failure the same way. */
const NO_FINDING =
  /(?<![:\w])\d+ (errors?|problems?|warnings?|failed|failing)\b|\b(fail|Failed Tests|Failed Suites) \d+|^npm (error|ERR!)|ELIFECYCLE|^error Command failed|^\s*(at |[✓✔>$])|^\s*\d+ ?[|│]/;
/** ESLint names a file once, above its findings. */
const FILE_HEADING = /^\/\S.*\.\w+$/;

/** `key` stays the same when lines move or a run takes longer. */
type Finding = { key: string; text: string; isTest: boolean };

function findingsIn(lines: string[]): Finding[] {
  const findings: Finding[] = [];
  let file = "";
  for (const line of lines) {
    if (FILE_HEADING.test(line)) file = line.replace(/^.*?\/(workspace|trial\/copy)\//, "");
    const test = FAILED_TEST.exec(line)?.[1];
    const isUnderFile = /^\s+\d+:\d+\s+error/.test(line);
    if (!test && !isUnderFile && (!SAYS_FAILURE.test(line) || NO_FINDING.test(line))) continue;
    const text = (test ?? (isUnderFile ? `${file}:${line.trim()}` : line)).replace(/\s+/g, " ").trim();
    findings.push({
      text,
      isTest: test !== undefined,
      key: test ? text : text.replace(/\b[\da-f]{8,}\b|[\d.]*\d|━+/g, "0"),
    });
  }
  const tests = findings.filter(({ isTest }) => isTest);
  // If tests failed, only they count, because the rest of a test run's output is mostly noise.
  return tests.length > 0 ? [...new Map(tests.map((test) => [test.key, test])).values()] : findings;
}

function summarize(findings: Finding[]): string | undefined {
  const [first] = findings;
  if (!first) return undefined;
  const { length } = findings;
  const quoted = (text: string) =>
    `“${text.length > MAX_QUOTE_CHARS ? `${text.slice(0, MAX_QUOTE_CHARS).toWellFormed()}…` : text}”`;
  if (first.isTest) {
    const name = quoted(first.text.split(/ [>›] /).at(-1) ?? "");
    return length === 1 ? `the test ${name} does not pass` : `${length} tests do not pass, such as ${name}`;
  }
  const files = new Set(findings.flatMap(({ text }) => /([\w.-]+\.\w+)[:(]\d+[:,]\d+/.exec(text)?.[1] ?? []));
  const [file] = files;
  if (!file) return quoted(first.text);
  return `${length === 1 ? "a problem" : `${length} problems`} in ${file}${files.size > 1 ? " and elsewhere" : ""}`;
}

type Outputs = { after: string[]; before: string[] | undefined };

/**
 * Returns the findings of a failed run that the base's run lacks, or undefined if there are none. `before` is absent if
 * the base passed. Each old finding cancels out one matching new finding.
 */
export default function newFailure({ after, before }: Outputs) {
  const old = Map.groupBy(findingsIn(before ?? []), ({ key }) => key);
  const added = findingsIn(after).filter(({ key }) => !old.get(key)?.pop());
  if (before && added.length === 0) return undefined;
  const named = before
    ? ["New since the changes:", ...added.slice(0, MAX_NAMED).map(({ text }) => text.slice(0, 300)), "All of it:"]
    : [];
  const all = after.join("\n");
  const shown =
    all.length > MAX_OUTPUT_CHARS
      ? `${all.slice(0, MAX_OUTPUT_CHARS / 3)}\n…\n${all.slice((-2 * MAX_OUTPUT_CHARS) / 3)}`
      : all;
  // A hook of a few lines says what is wrong in words of its own.
  const said = after.length <= MAX_LINES_OF_A_REASON ? after.filter((line) => line.trim()) : [];
  const reasons = added.length > 0 ? added : said.map((text) => ({ key: text, text, isTest: false }));
  return { note: summarize(reasons), output: [...named, shown].join("\n").toWellFormed() };
}
