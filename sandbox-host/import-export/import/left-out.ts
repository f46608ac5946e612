import { posix } from "node:path";
import { parse } from "dotenv";
import { readEnvText } from "../../../worker/protocol/common/env-text.ts";
import type { TextFile } from "../../source/files.ts";

const MAX_NAMED = 5;
const UNREADABLE = "\ufffd";

export const some = (names: (string | number)[]) =>
  names.slice(0, MAX_NAMED).join(", ") + (names.length > MAX_NAMED ? ` and ${names.length - MAX_NAMED} more` : "");

/** Returns the variables of a zip's private .env files, where later files win, and notices about what was skipped. */
export function variablesIn(envFiles: TextFile[]) {
  const variables: Record<string, string> = {};
  const notices = [];
  for (const { path, content } of envFiles) {
    const read = readEnvText(content, parse);
    const { garbled = [], sound = [] } = Object.groupBy(Object.entries(read.variables), ([, value]) =>
      value.includes(UNREADABLE) || value.includes("\0") ? "garbled" : "sound",
    );
    Object.assign(variables, Object.fromEntries(sound));
    if (garbled.length > 0)
      notices.push(
        `${path} is not saved as UTF-8, so enter ${some(garbled.map(([name]) => name))} in the settings yourself.`,
      );
    if (read.unreadLines.length > 0)
      notices.push(`In ${path}, line ${some(read.unreadLines)} is not written as NAME=value, and was left out.`);
  }
  return { variables, notices };
}

export const misencodedRules = (rules: TextFile[]) =>
  rules
    .filter(({ content }) => /^(?!#).*[\0\ufffd]/m.test(content))
    .map(({ path }) => `${path} is not saved as UTF-8, so some of its rules had no effect.`);

/** Says which files .gitignore excluded, and which of those a page needs. */
export function describeIgnored(ignored: string[], pages: TextFile[]): string[] {
  if (ignored.length === 0) return [];
  const linked = new Set(
    pages.flatMap(({ path, content }) =>
      Array.from(content.matchAll(/\b(?:href|src)\s*=\s*["']?([^"'\s>?#]+)/gi), ([, address = ""]) =>
        posix.join(posix.dirname(path), address),
      ),
    ),
  );
  const needed = ignored.filter((path) => linked.has(path));
  return [
    `Left out because .gitignore ignores ${ignored.length === 1 ? "it" : "them"}: ${some(ignored)}.`,
    ...(needed.length > 0
      ? [`A page links to ${some(needed)}. Unless the project builds that, take it out of .gitignore and import again.`]
      : []),
  ];
}
