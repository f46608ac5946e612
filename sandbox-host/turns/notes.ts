import type { StaleLock } from "../project-tools/packages/packages.ts";

const MAX_NAMED_FILES = 5;

/** Formats the names as code, so that none is read as Markdown. */
function listFiles(paths: string[]): string {
  const named = paths.slice(0, MAX_NAMED_FILES).map((path) => `\`${path.replace(/[`\p{Cc}]/gu, "?")}\``);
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

export const staleLockNotes = (locks: StaleLock[]): string[] =>
  locks.map(
    ({ path, why }) =>
      `${listFiles([path])} could not be updated, as ${why.replace(/[\\`*_[\]<>]/g, "\\$&")}. An engineer must run the project's install before this is merged.`,
  );

export const FRESH_CONVERSATION =
  "The earlier conversation could not go on, so Codex began a fresh one. It has the app as it is, but not what was said before.";
