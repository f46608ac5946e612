import { test } from "vitest";

/** Options that leave a test or a suite to `npm run test:all`. */
export const SLOW = { tags: ["slow"] };

/**
 * A test that later ones carry on from. They await what this returns, which runs it unless it has run already, so that
 * each passes alone and a whole run pays for it once.
 */
export function step(name: string, ...rest: [() => Promise<void>] | [object, () => Promise<void>]) {
  const run = rest.pop();
  let outcome: Promise<void> | undefined;
  const once = () => (outcome ??= run());
  test(name, rest[0] ?? {}, once);
  return once;
}
