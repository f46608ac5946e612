import * as z from "zod";
import { Attempt, type GitHubExportRequest } from "../protocol/api/export.ts";
import { AppError } from "../protocol/common/errors.ts";
import { Stored } from "../storage/stored.ts";
import type { GitHub, Repository } from "./github.ts";
import { MAY_NEED_SSO } from "./github-failures.ts";

const Sent = Attempt.extend({ changeIds: z.array(z.number()) });

/** Records where a session exports to. Each step is saved before it runs, so that a retry finds what it created. */
export const Destination = z.object({
  repository: z.string().optional(),
  /** We asked GitHub to create this repository and got no answer. */
  requested: z.string().optional(),
  /** This links to the repository or the pull request, once there is something to see. */
  url: z.string().optional(),
  /** The round rises when a pull request is merged or closed, because the next one needs a new branch. */
  round: z.number().default(1),
  attempts: z.array(Sent).default([]),
  /** `arrived` is the last attempt known to have reached GitHub, and `merged` is the last that was merged. */
  arrived: Sent.optional(),
  merged: Sent.extend({
    /** `into` is the branch that it was merged into, and `baseThen` is the session's base when we saw the merge. */
    into: z.string().optional(),
    baseThen: z.string().optional(),
  }).optional(),
  /** These belong to the current round: the user's branch name, the pull request, and what we last wrote there. */
  branch: z.string().optional(),
  pull: z.number().optional(),
  written: z.object({ title: z.string(), reviewRevision: z.number() }).optional(),
});
export type Destination = z.infer<typeof Destination>;

export const destinationOf = (kv: SyncKvStorage) => new Stored(kv, "export-destination", Destination.prefault({}));

export const branchOf = (sessionId: string, startId: number, { round, branch }: Destination) =>
  branch ?? `reshape/${sessionId.slice(0, 8)}-${startId}${round === 1 ? "" : `-${round}`}`;

/** Returns the merged work that `base` lacks, or undefined once an update has brought that work into the base. */
export function mergedSince(base: string, { merged }: Destination): Attempt | undefined {
  return merged && (merged.baseThen ?? merged.base) === base ? Attempt.parse(merged) : undefined;
}

export async function requireRepository(github: GitHub, fullName: string): Promise<Repository> {
  const repository = await github.findRepository(fullName);
  if (repository) return repository;
  throw new AppError(
    "not_found",
    `The token cannot see ${fullName}. ${MAY_NEED_SSO} Otherwise check that the token has access, and that the repository still exists.`,
  );
}

/** Returns the repository of earlier exports, or creates one. It never adopts a repository that others filled. */
export async function ownRepository(
  github: GitHub,
  stored: Stored<Destination>,
  login: string,
  { repository: typed, private: isPrivate }: GitHubExportRequest,
): Promise<Repository> {
  const { repository: known, requested } = stored.get();
  const wanted = typed && (typed.includes("/") ? typed : `${login}/${typed}`);
  const adopt = (repository: Repository) => {
    stored.set(Destination.parse({ repository: repository.full_name }));
    return repository;
  };
  const madeBefore = requested && (await github.findRepository(requested));
  if (madeBefore) return adopt(madeBefore);
  if (known && (!wanted || wanted.toLowerCase() === known.toLowerCase())) return requireRepository(github, known);
  if (!wanted) throw new AppError("invalid_input", "Give the new repository a name.");

  const taken = new AppError("conflict", `The name ${wanted} is taken on GitHub. Choose another.`);
  if (await github.findRepository(wanted)) throw taken;
  stored.update({ requested: wanted });
  try {
    const created = await github.createRepository(wanted, login, isPrivate);
    if (!created) throw taken;
    return adopt(created);
  } catch (error) {
    if (error instanceof AppError && error.code !== "upstream_failed") stored.update({ requested: undefined });
    throw error;
  }
}
