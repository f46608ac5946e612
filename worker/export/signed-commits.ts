import * as z from "zod";
import { settings } from "../lib/settings.ts";
import { AppError } from "../protocol/common/errors.ts";
import type { ApiSteps } from "../protocol/host/exports.ts";
import { coAuthorLine } from "./commit-series.ts";
import { type GitHub, split } from "./github.ts";
import { explainGitHub } from "./github-failures.ts";

const COMMIT =
  "mutation ($input: CreateCommitOnBranchInput!) { createCommitOnBranch(input: $input) { commit { oid } } }";

const Answer = z.object({
  data: z.object({ createCommitOnBranch: z.object({ commit: z.object({ oid: z.string() }) }).nullable() }).nullish(),
  errors: z.array(z.object({ message: z.string() })).default([]),
});

const explain = explainGitHub("write to this repository", "Contents");

/** An Enterprise server has this beside its REST API, and not under it. */
const graphQlUrl = () => `${settings().GITHUB_API_URL.replace(/(\/v3)?\/?$/, "")}/graphql`;

export async function createBranch(github: GitHub, repository: string, branch: string, sha: string) {
  const ref = { ...split(repository), ref: `refs/heads/${branch}`, sha };
  await github.request("POST /repos/{owner}/{repo}/git/refs", ref).catch(explain);
}

type Target = { repository: string; branch: string; tip: string; ownEmail: string };

/**
 * Has GitHub make the commits, and returns their ids. With a person's token, it signs those that this mutation and
 * its merges make, and none of its Git database API. The token's owner is their author.
 */
export async function commitSigned(github: GitHub, { repository, branch, tip, ownEmail }: Target, steps: ApiSteps) {
  const commits: string[] = [];
  for (const step of steps) {
    if ("merge" in step) {
      const merge = { ...split(repository), base: branch, head: step.merge, commit_message: step.subject };
      const { data } = await github.request("POST /repos/{owner}/{repo}/merges", merge).catch(explain);
      commits.push(z.object({ sha: z.string() }).parse(data).sha);
      continue;
    }
    const { subject, body, author, additions, deletions } = step;
    const gap = /^Co-authored-by: .*$(?!\n)/m.test(body) ? "\n" : "\n\n";
    const input = {
      branch: { repositoryNameWithOwner: repository, branchName: branch },
      expectedHeadOid: commits.at(-1) ?? tip,
      message: { headline: subject, body: author.email === ownEmail ? body : `${body}${gap}${coAuthorLine(author)}` },
      fileChanges: { additions, deletions },
    };
    const answer = await github
      .request({ method: "POST", url: graphQlUrl(), query: COMMIT, variables: { input } })
      .catch(explain);
    const { data, errors } = Answer.parse(answer.data);
    const commit = data?.createCommitOnBranch?.commit.oid;
    if (!commit)
      throw new AppError("conflict", `GitHub did not make a signed commit: ${errors[0]?.message} Nothing was lost.`);
    commits.push(commit);
  }
  return commits;
}
