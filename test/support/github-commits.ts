const MUTATION = /^mutation\b[^{]*\$input: CreateCommitOnBranchInput!\)\s*\{\s*createCommitOnBranch\(input: \$input\)/;
const INPUT_FIELDS = ["branch", "clientMutationId", "expectedHeadOid", "fileChanges", "message"];

/** The part of GitHub's API that reads and makes commits. Those that GitHub would sign are added to `signed`. */
export function gitHubCommits(git, signed: Set<string>) {
  const tipOf = (name, branch) => git.run(name, "rev-parse", `refs/heads/${branch}`);
  async function commitOn(name, branch, tree, message, ...others) {
    const parents = [await tipOf(name, branch), ...others].flatMap((parent) => ["-p", parent]);
    const sha = await git.run(name, "commit-tree", ...parents, "-m", message, tree);
    await git.run(name, "update-ref", `refs/heads/${branch}`, sha);
    signed.add(sha);
    return sha;
  }

  return {
    async list({ repository, base, head, sha }) {
      const log = await git.run(
        repository,
        "log",
        "--reverse",
        "--format=%H%x00%an%x00%aI%x00%s",
        `${base}..${sha ?? head}`,
      );
      return log
        .split("\n")
        .map((line) => line.split("\0"))
        .flatMap(([sha, name, date, message]) => (message ? { sha, commit: { message, author: { name, date } } } : []));
    },
    async createRef(name, { ref, sha }) {
      const isMade = await git.run(name, "update-ref", ref, sha, "").then(
        () => true,
        () => false,
      );
      return isMade ? [201, { ref }] : [422, { message: "Reference already exists" }];
    },
    async merge(name, { base, head, commit_message }) {
      const tree = await git.run(name, "merge-tree", "--write-tree", base, head).catch(() => undefined);
      if (!tree) return [409, { message: "Merge conflict" }];
      return [201, { sha: await commitOn(name, base, tree, commit_message, head) }];
    },
    /** GraphQL answers 200, with `errors`, to what it refuses. */
    async graphQl({ query, variables: { input } }) {
      if (!MUTATION.test(query.trim()) || Object.keys(input).some((field) => !INPUT_FIELDS.includes(field)))
        throw new Error(`Not the documented createCommitOnBranch: ${query}`);
      const { branch, expectedHeadOid, message, fileChanges } = input;
      const { repositoryNameWithOwner: name, branchName } = branch;
      if ((await tipOf(name, branchName)) !== expectedHeadOid) {
        const errors = [{ message: `Expected branch to point to "${expectedHeadOid}" but it did not.` }];
        return { data: { createCommitOnBranch: null }, errors };
      }
      const tree = await git.treeWith(name, expectedHeadOid, fileChanges);
      const oid = await commitOn(name, branchName, tree, `${message.headline}\n\n${message.body ?? ""}`);
      return { data: { createCommitOnBranch: { commit: { oid } } } };
    },
  };
}
