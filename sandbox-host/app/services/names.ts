import type { ProjectTree } from "../project-tree.ts";
import { OWN_DATABASE } from "./service.ts";

const MAX_NAMES = 8;
const MENTIONS_SERVER = /postgres|mysql|\bpg\b/i;

/** Matches a key's value in quotes, which may be the fallback for a variable. */
const quotedValue = (keys: string) =>
  RegExp(
    `\\b(?:${keys})["']?\\s*[:=]\\s*(?:[\\w.]+ *(?:\\|\\||\\?\\?) *|[\\w.]+\\(["']\\w+["'], *(?:default=)?)?["']([\\w-]+)["']`,
    "g",
  );
const ADDRESS = String.raw`\b(?:postgres(?:ql)?|mysql)(?:\+\w+)?://`;

const PATTERNS = {
  databases: [
    /\b(?:POSTGRES_DB|MYSQL_DATABASE)["']?\s*[:=]\s*["']?([\w-]+)/g,
    quotedValue("database|NAME|dbname|DB"),
    /new Sequelize\(\s*["']([\w-]+)["']/g,
    RegExp(`${ADDRESS}[^/\\s"']*/([\\w-]+)`, "g"),
  ],
  users: [
    /\bPOSTGRES_USER["']?\s*[:=]\s*["']?([\w-]+)/g,
    quotedValue("user|username|USER"),
    /new Sequelize\(\s*["'][\w-]+["'],\s*["']([\w-]+)["']/g,
    RegExp(`${ADDRESS}([\\w-]+)(?::[^@\\s]*)?@`, "g"),
  ],
};

/** Finds the names that an app's settings and code give, so that those can be created. One too many does no harm. */
export function namesIn({ settingsTexts, codeTexts }: ProjectTree, kind: keyof typeof PATTERNS): string[] {
  const texts = [...settingsTexts.values(), ...codeTexts.values().filter((text) => MENTIONS_SERVER.test(text))];
  const found = texts.flatMap((text) =>
    PATTERNS[kind].flatMap((pattern) => Array.from(text.matchAll(pattern), ([, name = ""]) => name)),
  );
  const own = kind === "databases" ? [OWN_DATABASE] : ["workspace"];
  return [...new Set([...own, ...found])].filter((name) => !/^(postgres|mysql)$/.test(name)).slice(0, MAX_NAMES);
}
