import type { InPlaceEdit } from "../../../worker/protocol/elements.ts";
import { appSourceAmong } from "../../source/app-source.ts";
import type { Files, TextFile } from "../../source/files.ts";
import { traces } from "../text/find.ts";
import { hasLanguage } from "../text/languages/index.ts";

export type Project = Pick<Files, "read" | "paths" | "pathsContaining" | "pathsMatching">;

/** An edit, with the page that the user made it on. */
export type PlacedEdit = InPlaceEdit & { pagePath?: string | undefined };

/** An edit that is ready to write. `alsoChanges` is a sentence, if it reaches beyond what the user pointed at. */
export type Draft = { title: string; summary: string; writes: TextFile[]; alsoChanges: string | undefined };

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
