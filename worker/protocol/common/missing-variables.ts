const NAME = /(?<![\w/-])[A-Z][A-Z\d]*(?:_[A-Z\d]+)+(?![\w/-])/g;
const NO_VARIABLE = /^(?:ERR_|NODE_|MODULE_|SQLITE_)|_ERROR$/;
const NEEDS = /required|not (?:set|defined|found|provided|configured)|missing|must be|undefined|invalid env|is empty/i;
const IS_HARMLESS = /\bwarn|optional|skipp|disabled|falling back|ReferenceError/i;
/** Node quotes the source line that threw, which may name variables that are set, so such lines are skipped. */
const IS_SOURCE = /\bthrow\b|\bif ?\(|^\s*at |^\s*>? *\d+ *[|│]/;
const IS_LISTED = /^\W*[A-Z][A-Z\d_]+\W*(?::.*)?$/;
const IS_CRASH = /^\s*(?:Uncaught )?\w*Error\b/;
const IS_ABOUT_SETTINGS = /env|config|variable|setting|valid|zod/i;
const MAX_NAMES = 20;

/** Returns the missing variables that made an app fail, judging by what it printed or threw. */
export function missingVariables(lines: string[], setNames: readonly string[] = []): string[] {
  let names: string[] = [];
  let isInList = false;
  for (const line of lines.filter((each) => !IS_SOURCE.test(each))) {
    const isComplaint = NEEDS.test(line) && !IS_HARMLESS.test(line);
    isInList = isComplaint || (isInList && IS_LISTED.test(line));
    const named = isInList ? (line.match(NAME) ?? []).filter((name) => !NO_VARIABLE.test(name)) : [];
    // Variables that the app mentioned before it crashed for another reason are not the cause.
    if (IS_CRASH.test(line) && (named.length > 0 || !IS_ABOUT_SETTINGS.test(line))) names = [];
    names.push(...named);
  }
  return [...new Set(names)].filter((name) => !setNames.includes(name)).slice(0, MAX_NAMES);
}

export const needsVariables = (names: string[]) =>
  `it needs the variable${names.length > 1 ? "s" : ""} ${new Intl.ListFormat("en-GB").format(names)}.`;
