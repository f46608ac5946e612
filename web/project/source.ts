import { GitImportRequest } from "../../worker/protocol/api/projects.ts";
import { MAX_ZIP_BYTES } from "../../worker/protocol/common/limits.ts";
import { formatSize } from "../lib/format.ts";
import { fieldErrors } from "./field-errors.ts";

export type SourceKind = "starter" | "git" | "zip";

/** Holds where a project comes from, as typed. Switching between kinds keeps all of it. */
export interface Source {
  kind: SourceKind;
  git: { git_url: string; branch: string; root: string; token: string };
  zip: File | null;
}

export const blankSource = (kind: SourceKind): Source => ({
  kind,
  git: { git_url: "", branch: "", root: "", token: "" },
  zip: null,
});

export const gitRequest = ({ git }: Source): GitImportRequest => ({
  git_url: git.git_url.trim(),
  branch: git.branch.trim() || undefined,
  root: git.root.trim() || undefined,
  token: git.token.trim() || undefined,
});

export const gitErrors = (source: Source) => fieldErrors(GitImportRequest, gitRequest(source));

/** Returns the problem with a file that can be seen without uploading it, or null. */
export function zipProblem({ name, size }: Pick<File, "name" | "size">): string | null {
  if (!/\.zip$/i.test(name)) return "That is not a zip file. Compress the project's folder, then choose the .zip.";
  if (size === 0) return "That file is empty.";
  if (size <= MAX_ZIP_BYTES) return null;
  return `That zip is ${formatSize(size)}, and the limit is ${formatSize(MAX_ZIP_BYTES)}. Leave out node_modules and build output, or import from a git address.`;
}

export function isComplete(source: Source): boolean {
  if (source.kind === "git") return gitErrors(source).size === 0;
  if (source.kind === "zip") return source.zip !== null && zipProblem(source.zip) === null;
  return true;
}
