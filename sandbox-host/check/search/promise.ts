import { parseMark } from "../../../worker/protocol/api/elements.ts";

import type { Control } from "../browser/tab.ts";
import type { Point } from "../changes/changed-file.ts";
import type { Functions } from "../coverage/coverage.ts";
import { type Hints, stemOf, wordsIn } from "./hints.ts";

// How much a page or a control promises to run the code that is still missing, from 0 to 100.

/** What is looked for. `files` also holds those whose change has no points. */
export type Wanted = { points: Point[]; files: Set<string>; hints: Hints };

const WORDS_WORTH = 25;

const byWords = (text: string, { words }: Hints) =>
  WORDS_WORTH *
  Math.min(
    1.5,
    [...new Set(wordsIn(text))].reduce((sum, word) => sum + (words.get(word) ?? 0), 0),
  );

export const runsAny = (functions: Functions | undefined, points: Point[]) =>
  points.some(({ file, owners }) => owners.some((owner) => functions?.get(file)?.has(owner)));

const isActive = (functions: Functions, file: string) => (functions.get(file)?.size ?? 0) > 0;

/** `functions` are those that the page ran when it was last seen, and `kin` those of another page of its route. */
export function promiseOfPage(
  path: string,
  functions: Functions | undefined,
  kin: Functions | undefined,
  wanted: Wanted,
): number {
  const { points, files, hints } = wanted;
  const words = byWords(path, hints);
  const nearness = (known: Functions) => {
    if (runsAny(known, points)) return 90;
    if (files.values().some((file) => isActive(known, file))) return 60;
    const depth = Math.min(...[...hints.users].filter(([file]) => isActive(known, file)).map(([, depth]) => depth));
    return [40, 40, 22][depth] ?? 10;
  };
  // The same page with other data may draw other parts.
  if (!functions && kin) return Math.min(nearness(kin), 60) / 2 + words / 4 + 4;
  if (hints.routes.some((route) => route.test(path))) return Math.max(72, functions ? nearness(functions) : 0);
  return functions ? nearness(functions) + words / 4 : 28 + words;
}

const fileOf = (mark: string) => parseMark(mark)?.path ?? mark;
const mentions = (code: string, name: string) => new RegExp(`(?<![\\w$])${RegExp.escape(name)}(?![\\w$])`).test(code);

export function promiseOfControl(control: Control, { points, files, hints }: Wanted): number {
  const { steps, code, handedCode, components, formSource, isLink, opensMenu, mayOpen } = control;
  const { label = "", source = "" } = steps.at(-1)?.target ?? {};
  const signs = points.flatMap(({ clues, owners: [owner = ""] }) =>
    /^[a-z_]/.test(owner) ? [...clues, owner] : clues,
  );
  if (signs.some((sign) => mentions(code, sign))) return 95;
  if (isLink) return 0;

  const inFiles = (matches: (path: string) => boolean) =>
    Math.min(
      ...[...hints.users]
        .filter(([path]) => matches(path))
        .map(([path, depth]) => (files.has(path) ? 0 : Math.max(1, depth))),
    );
  const names = components.map((name) => name.toLowerCase());
  const depth = inFiles(
    (path) =>
      [fileOf(source), fileOf(formSource)].includes(path) ||
      names.slice(0, 2).includes(stemOf(path).toLowerCase().replaceAll("-", "")),
  );
  const isInOwner = points.some(({ owners }) => owners.some((owner) => components.slice(0, 3).includes(owner)));
  const routeWords = points.flatMap(({ route, file }) =>
    (route ?? (/\bapi\//.test(file) ? file : "")).split("/").filter((part) => /^[a-z-]{4,}$/.test(part)),
  );
  const nearness = Math.max(
    signs.some((sign) => mentions(handedCode, sign)) ? 75 : 0,
    routeWords.some((word) => code.includes(`/${word}`)) ? 70 : 0,
    isInOwner ? 55 : 0,
    // It may hold links to further pages.
    opensMenu ? 20 : 0,
    [50, 38, 20][depth] ?? 10,
  );
  return Math.min(94, nearness + byWords(`${label} ${components[0] ?? ""}`, hints) / 1.5 + (mayOpen ? 6 : 0));
}
