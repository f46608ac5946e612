import { appSourceAmong } from "../../source/app-source.ts";
import type { Files, TextFile } from "../../source/files.ts";
import { traces } from "../text/find.ts";
import { hasLanguage } from "../text/languages/index.ts";
import type { TextRequest } from "../text/request.ts";

export type Project = Pick<Files, "read" | "paths" | "pathsContaining" | "pathsMatching">;

/** An edit that is ready to write. */
export type Draft = {
  title: string;
  summary: string;
  writes: TextFile[];
  /** A sentence, if it may reach beyond what the user pointed at. */
  alsoChanges: string | undefined;
  /** Whether the page said how often it shows what is changed. */
  isObserved: boolean;
};

/** A text whose place the user has to choose. `shared` are the ids of those places that may show more than once. */
export type Undecided = { request: TextRequest; shared: string[]; isOutsideSelection?: boolean };

/** Its message is a sentence for the user. */
export class NotSafe extends Error {
  override readonly name = "NotSafe";
}

/** The app's source files that may hold `text`. */
export async function sourcesWith(project: Project, text: string): Promise<TextFile[]> {
  const words = traces(text);
  const paths = await (words.length > 0 ? project.pathsContaining(...words) : project.paths());
  return project.read(await appSourceAmong(project, paths.filter(hasLanguage)));
}
