import * as z from "zod";
import { AppError } from "../protocol/errors.ts";
import { Attempt, type GitHubExportRequest } from "../protocol/export.ts";
import { Stored } from "../storage/stored.ts";
import type { GitHub, Repository } from "./github.ts";
import { MAY_NEED_SSO } from "./github-failures.ts";

const Sent = Attempt.extend({ changeIds: z.array(z.number()) });

/** Where a session's exports go. Each step is noted before it is taken, so that a repeat finds what it made. */
export const Destination = z.object({
  repository: z.string().optional(),
  /** A repository that we asked for, and heard nothing back about. */
  requested: z.string().optional(),
  /** Of the repository or the pull request, once there is something to see. */
  url: z.string().optional(),
  /** Rises when a pull request was merged or closed, which needs a new branch. */
  round: z.number().default(1),
  attempts: z.array(Sent).default([]),
  /** The last attempt that is known to have arrived, and the last that was merged. */
  arrived: Sent.optional(),
  merged: Sent.extend({
    /** The branch that it went into, and the session's base when we heard of it. */
    into: z.string().optional(),
    baseThen: z.string().optional(),
  }).optional(),
  /** This round's: the name that the user gave its branch, its pull request, and what we last wrote there. */
  branch: z.string().optional(),
  pull: z.number().optional(),
  written: z.object({ title: z.string(), reviewRevision: z.number() }).optional(),
});
export type Destination = z.infer<typeof Destination>;

export const destinationOf = (kv: SyncKvStorage) => new Stored(kv, "export-destination", Destination.prefault({}));

export const branchOf = (sessionId: string, startId: number, { round, branch }: Destination) =>
  branch ?? `reshape/${sessionId.slice(0, 8)}-${startId}${round === 1 ? "" : `-${round}`}`;

/** The merged work that `base` lacks. Once an update has brought it in, the base itself holds it. */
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

/** The repository that this project was exported to before, else a new one. Never one that someone else filled. */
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
