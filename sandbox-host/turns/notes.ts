import { asCode, describeAmounts } from "../../worker/protocol/api/data-loss.ts";
import type { Migration } from "../app/data/migrate.ts";
import { hasPassed } from "../check/tests/run-test.ts";
import type { TestOutcome } from "../check/tests/turn-tests.ts";
import type { StaleLock } from "../project-tools/packages/packages.ts";

const MAX_NAMED_FILES = 5;

const asText = (text: string) => text.replace(/\s+/g, " ").replace(/[\\`*_[\]<>]/g, "\\$&");

function listFiles(paths: string[]): string {
  const named = paths.slice(0, MAX_NAMED_FILES).map(asCode);
  const more = paths.length > MAX_NAMED_FILES ? [`${paths.length - MAX_NAMED_FILES} more`] : [];
  return new Intl.ListFormat("en").format([...named, ...more]);
}

export function ignoredNote(paths: string[]): string[] {
  if (paths.length === 0) return [];
  const advice = paths.some((path) => /(^|\/)\.env/.test(path)) ? " Enter variables in the session's settings." : "";
  return [
    `Codex wrote ${listFiles(paths)}, which the project's \`.gitignore\` leaves out. What is ignored is not saved and does not run.${advice}`,
  ];
}

export const replacedNote = (paths: string[]): string[] =>
  paths.length === 0
    ? []
    : [`This replaced what the app itself had saved in ${listFiles(paths)}. Undoing this change brings that back.`];

export function migrationNotes(migration: Migration | undefined): string[] {
  const { losses = [], returned = [], rewritten = [], isBack, whyNot } = migration ?? {};
  const lost = describeAmounts(losses, asCode);
  if (whyNot)
    return [
      losses.length > 0
        ? `The database is not changed yet, since by now that would remove ${lost}. The preview asks you about it.`
        : whyNot,
    ];
  const removal = isBack
    ? `This version's database has no place for ${lost}. That is set aside, and comes back if you go forward again.`
    : `This removed ${lost}. That is set aside, and comes back if you undo this change.`;
  return [
    ...(losses.length > 0 ? [removal] : []),
    ...(rewritten.length > 0
      ? [
          `This rewrote ${describeAmounts(rewritten, asCode)}. Undoing it brings the earlier ones back, but leaves any that are saved from now on.`,
        ]
      : []),
    ...(returned.length > 0 ? [`What was set aside is back: ${describeAmounts(returned, asCode)}.`] : []),
  ];
}

export const staleLockNotes = (locks: StaleLock[]): string[] =>
  locks.map(
    ({ path, why }) =>
      `${listFiles([path])} could not be updated, as ${asText(why)}. An engineer must run the project's install before this is merged.`,
  );

export const testNotes = (outcomes: TestOutcome[]): string[] =>
  outcomes
    .filter(({ run }) => hasPassed(run))
    .flatMap(({ test, isNew, replaces }) =>
      replaces.map(({ title }) =>
        isNew
          ? `The earlier test “${asText(title)}” no longer fits, and is replaced by “${asText(test.title)}”.`
          : `The test “${asText(title)}” now uses the new words.`,
      ),
    );

export const FRESH_CONVERSATION =
  "The earlier conversation could not go on, so Codex began a fresh one. It has the app as it is, but not what was said before.";
