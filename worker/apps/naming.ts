import { DEFAULT_SESSION_TITLE, NEW_CHANGE_TITLE } from "../protocol/api/sessions.ts";
import { MAX_TITLE_CHARS } from "../protocol/common/limits.ts";

const FALLBACK_NAME = "Imported app";
/** The limit leaves room for a suffix such as " (2)". */
const MAX_NAME_CHARS = MAX_TITLE_CHARS - 8;
/** These default zip names, from an archiver or GitHub, say nothing about the app. */
const GENERIC_NAME = /^(archive|files?|download|export|main|master|project|source|src|untitled)( ?\(?\d+\)?)?$/i;

type NameSources = {
  url: string | undefined;
  session: { title: string; demoId: string | null };
  fileName: string | undefined;
  projectName: string | undefined;
};

/** Names an app after its repository, session title, zip or package, taking the first that is meaningful. */
export function nameApp({ url, session, fileName, projectName }: NameSources, taken: string[]): string {
  const repository = url
    ?.split("/")
    .findLast(Boolean)
    ?.replace(/\.git$/, "");
  const hasOwnTitle = !session.demoId && ![DEFAULT_SESSION_TITLE, NEW_CHANGE_TITLE].includes(session.title);
  const zip = fileName?.replace(/^.*[\\/]|( \(\d+\))?\.zip$/gi, "").replace(GENERIC_NAME, "");
  const candidates = [repository, hasOwnTitle ? session.title : undefined, zip, projectName];
  const wanted = candidates.map((name) => name?.replace(/\p{Cc}/gu, " ").trim()).find(Boolean) ?? FALLBACK_NAME;
  const name = wanted.slice(0, MAX_NAME_CHARS).toWellFormed();
  let unique = name;
  for (let number = 2; taken.includes(unique); number++) unique = `${name} (${number})`;
  return unique;
}
