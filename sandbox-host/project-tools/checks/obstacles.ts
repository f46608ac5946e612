/** Each pattern matches output which shows that a check lacks something here, whatever the code does. */
const OBSTACLES: [RegExp, (found: string) => string][] = [
  [/^Set-up failed: ([\w-]+)$/, (part) => `its database could not be set up (${part} failed)`],
  [/^Blocked: (\S{1,100})$/, (host) => `it cannot reach ${host} from here`],
  [
    /\b(?:ECONNREFUSED|ENETUNREACH|ENOTFOUND|EAI_AGAIN) ([\w.:[\]-]{1,100})/,
    (host) => `it cannot reach ${host} from here`,
  ],
  [
    /^(?:\/bin\/)?(?:ba)?sh: (?:(?:line )?\d+: )?(\S{1,100}): (?:command )?not found$/,
    (name) => `${name} is not installed here`,
  ],
];

/** Returns why a check that fails with and without the changes could not really run, if its output shows that. */
export function obstacleIn(lines: string[]): string | undefined {
  for (const [pattern, describe] of OBSTACLES) {
    const found = lines
      .values()
      .map((line) => pattern.exec(line)?.[1])
      .find(Boolean);
    if (found) return describe(found);
  }
  return undefined;
}
