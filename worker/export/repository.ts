import type { GitHubExportRequest } from "../protocol/api/export.ts";
import { AppError } from "../protocol/common/errors.ts";
import type { GitHub, Repository } from "./github.ts";
import { MAY_NEED_SSO } from "./github-failures.ts";
import type { ExportStore } from "./state.ts";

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
  store: ExportStore,
  login: string,
  { repository: typed, private: isPrivate }: GitHubExportRequest,
): Promise<Repository> {
  const state = store.get();
  const { requested } = state;
  const known = "repository" in state ? state.repository?.name : undefined;
  const wanted = typed && (typed.includes("/") ? typed : `${login}/${typed}`);
  const adopt = (repository: Repository) => {
    const { full_name: name, default_branch: branch } = repository;
    store.set({ ...store.get(), stage: "pushing", repository: { name }, branch, attempts: [], requested: undefined });
    return repository;
  };
  const madeBefore = requested && (await github.findRepository(requested));
  if (madeBefore) return adopt(madeBefore);
  if (known && (!wanted || wanted.toLowerCase() === known.toLowerCase())) return requireRepository(github, known);
  if (!wanted) throw new AppError("invalid_input", "Give the new repository a name.");

  const taken = new AppError("conflict", `The name ${wanted} is taken on GitHub. Choose another.`);
  if (await github.findRepository(wanted)) throw taken;
  store.update({ requested: wanted });
  try {
    const created = await github.createRepository(wanted, login, isPrivate);
    if (!created) throw taken;
    return adopt(created);
  } catch (error) {
    if (error instanceof AppError && error.code !== "upstream_failed") store.update({ requested: undefined });
    throw error;
  }
}
