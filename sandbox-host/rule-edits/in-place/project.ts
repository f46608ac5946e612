import { appSourceAmong } from "../../source/app-source.ts";
import type { Files, TextFile } from "../../source/files.ts";
import { searchTerms } from "../text/find.ts";
import { hasLanguage } from "../text/languages/index.ts";
import type { TextRequest } from "../text/request.ts";

export type Project = Pick<Files, "read" | "paths" | "pathsContaining" | "pathsMatching">;

/** A proposed edit is ready to write, but the user may have to be asked first. */
export type ProposedEdit = {
  title: string;
  summary: string;
  writes: TextFile[];
  /** This sentence for the user is set if the edit may change more than what they pointed at. */
  reuseWarning: string | undefined;
  /** This is true if the page reported how often it shows what is changed. */
  isObserved: boolean;
};

/** The user has to choose among this text's hits. `shared` has the ids of those that may show more than once. */
export type AmbiguousText = { request: TextRequest; shared: string[]; isOutsideSelection?: boolean };

/** The message of this error is a sentence for the user. */
export class UnsafeEditError extends Error {
  override readonly name = "UnsafeEditError";
}

/** Reads the app's source files that may hold `text`. */
export async function sourcesWith(project: Project, text: string): Promise<TextFile[]> {
  const words = searchTerms(text);
  const paths = await (words.length > 0 ? project.pathsContaining(...words) : project.paths());
  return project.read(await appSourceAmong(project, paths.filter(hasLanguage)));
}
