const MAX_MESSAGE_CHARS = 200;
const FILE = String.raw`(?<file>[^\s"':]+\.[a-z]\w*)`;

/** These match how each tool reports a syntax error. The first match wins. */
const FORMS = [
  // Oxc, which Vite uses, writes this form.
  String.raw`\[[A-Z_]+\] (?:Error: )?(?<message>.+)\n\s*╭─\[ ?${FILE}:(?<line>\d+)`,
  // SWC, which Next.js uses, writes this form.
  String.raw`^(?:Error:)?\s*[x×] (?<message>.+)\n\s*(?:╭─|,-)\[${FILE}:(?<line>\d+)`,
  // esbuild, which tsx and older Vite use, writes this form.
  String.raw`^${FILE}:(?<line>\d+):\d+: (?:ERROR|error): (?<message>.+)`,
  // TypeScript numbers its syntax errors from 1000.
  String.raw`^${FILE}[(:](?<line>\d+)[,:]\d+\)?(?::| -) error TS1\d{3}: (?<message>.+)`,
  // Babel writes this form.
  String.raw`(?:^|\s)${FILE}: (?<message>.+) \((?<line>\d+):\d+\)$`,
  // Node and Python quote the source between the location and the error.
  String.raw`^(?:file://)?${FILE}:(?<line>\d+)\n(?:(?!\s+at ).*\n){0,8}?SyntaxError(?: \[\w+\])?: (?<message>.+)`,
  String.raw`File "${FILE}", line (?<line>\d+)\n(?:.*\n){0,2}?(?:Syntax|Indentation)Error: (?<message>.+)`,
  // The check's browser writes this form.
  String.raw`^SyntaxError: (?<message>.+)\n\s+at (?:/workspace)?/${FILE}:(?<line>\d+):\d+$`,
  // Node writes this form for JSON.
  `^SyntaxError: ${FILE}: (?<message>.+)`,
].map((form) => new RegExp(form, "m"));

/** Returns a location such as "src/a.ts, line 3", without the folder that the project runs in. */
export const describePlace = (file: string, line?: string) =>
  `${file.replace(/^.*?\/workspace\/|^\.\//, "")}${line ? `, line ${line}` : ""}`;

export function findSyntaxError(output: string): { message: string; place: string } | undefined {
  const found = FORMS.map((form) => form.exec(output)?.groups).find(Boolean);
  if (!found) return undefined;
  const { message = "", file = "", line } = found;
  return { message: message.slice(0, MAX_MESSAGE_CHARS).replace(/\.$/, ""), place: describePlace(file, line) };
}
