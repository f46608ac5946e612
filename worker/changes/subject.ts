import { MAX_SUBJECT_CHARS } from "../protocol/api/changes.ts";
import { shorten } from "../protocol/common/shorten.ts";

/** Matches a sentence that says that something was done, or where to look, but not what changed. */
const SAYS_NOTHING =
  /^\S*( \S+){0,2}$|^(check|see|let me|you can|you'll|sorry|try|reload|it (should )?(now )?works?)\b/i;
/** A long sentence's first clause is taken if it has this many characters, so that it says something. */
const FIRST_CLAUSE = new RegExp(`^.{25,${MAX_SUBJECT_CHARS}}?(?=[,;:] | \\(| (so|which|where|because) )`);

/** A request may be just "still broken, pls fix", so Codex's answer comes first. */
export function subjectOf(summary: string, files: string[], request = ""): string {
  const told = `${summary}\n${request}`
    .split(/(?<=[.!?])\s+|\n+/)
    .map((sentence) => sentence.replace(/^[-*#\s]+|[.!:]$/g, ""))
    .find((sentence) => !SAYS_NOTHING.test(sentence.slice(0, 60)) && !sentence.endsWith("?"));
  if (told)
    return shorten((told.length > MAX_SUBJECT_CHARS && FIRST_CLAUSE.exec(told)?.[0]) || told, MAX_SUBJECT_CHARS);
  const names = files.slice(0, 2).map((path) => path.split("/").at(-1) ?? path);
  if (files.length > 2) names.push(`${files.length - 2} more`);
  return shorten(`Change ${new Intl.ListFormat("en-GB").format(names) || "the app"}`, MAX_SUBJECT_CHARS);
}
