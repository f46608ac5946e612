import { chmod, mkdir, mkdtemp, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { serveOnLoopback } from "./loopback.ts";

const GIT_ENV = {
  GIT_CONFIG_GLOBAL: "/dev/null",
  ...Object.fromEntries(
    ["AUTHOR", "COMMITTER"].flatMap((role) => [
      [`GIT_${role}_NAME`, "Test"],
      [`GIT_${role}_EMAIL`, "test@example.com"],
    ]),
  ),
};

const REFUSE_PROTECTED = `#!/bin/sh
while read -r old new ref; do
  case "$ref" in refs/heads/$PROTECTED) echo "error: GH006: Protected branch update failed for $ref." >&2; exit 1;; esac
  if [ -n "$BRANCH_NAMES" ] && ! git cat-file -e "$old" 2> /dev/null && ! echo "\${ref#refs/heads/}" | grep -qE "$BRANCH_NAMES"; then
    printf 'error: GH013: Repository rule violations found for %s.\\n\\n- Branch name must match a given regex pattern: %s\\n' "$ref" "$BRANCH_NAMES" >&2; exit 1
  fi
  if [ -n "$DEMANDS_SIGNATURES" ] && [ -n "$(git rev-list "$new" --not --branches)" ]; then
    printf 'error: GH013: Repository rule violations found for %s.\\n\\n- Commits must have verified signatures.\\n' "$ref" >&2; exit 1
  fi
  if [ -n "$REFUSES_WORKFLOWS" ] && git log --format= --name-only "$new" --not --branches | grep -q '^.github/workflows/'; then
    echo 'refusing to allow a Personal Access Token to create or update workflow without workflow scope' >&2; exit 1
  fi
done`;

export const passwordOf = (request) =>
  Buffer.from(request.headers.authorization?.replace("Basic ", "") ?? "", "base64")
    .toString()
    .split(":")[1];

/**
 * The real `git http-backend` on loopback. Repositories under `private/` need the token.
 * `gate` may answer a request itself, by returning the response. Only a server with a gate takes pushes.
 */
export async function startGitServer({ gate = undefined, port = 0 } = {}) {
  const token = "dummy-git-token";
  const root = await mkdtemp(join(tmpdir(), "reshape-git-"));
  const requests = [];
  const passwords = new Set();
  /** `protected` is a shell pattern of branch names, and `branchNames` what a ruleset asks of a new one. */
  const rules = { protected: "", branchNames: "", refusesWorkflows: false, demandsSignatures: false };
  await writeFile(join(root, "pre-receive"), REFUSE_PROTECTED, { mode: 0o755 });
  const run = async (name, ...args) =>
    (await execa("git", args, { cwd: join(root, `${name}.git`), env: GIT_ENV })).stdout;

  async function handle(request, response, body) {
    const url = new URL(request.url, "http://git");
    requests.push(url.pathname);
    const password = passwordOf(request);
    passwords.add(password);
    if (await gate?.(request, response, body)) return;
    if (url.pathname.startsWith("/private/") && password !== token)
      return response.writeHead(401, { "www-authenticate": "Basic" }).end();
    const env = {
      ...GIT_ENV,
      GIT_CONFIG_PARAMETERS: `'core.hooksPath=${root}' 'http.receivepack=${gate !== undefined}'`,
      PROTECTED: rules.protected,
      BRANCH_NAMES: rules.branchNames,
      REFUSES_WORKFLOWS: rules.refusesWorkflows ? "yes" : "",
      DEMANDS_SIGNATURES: rules.demandsSignatures ? "yes" : "",
      GIT_PROJECT_ROOT: root,
      GIT_HTTP_EXPORT_ALL: "1",
      PATH_INFO: url.pathname,
      QUERY_STRING: url.search.slice(1),
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers["content-type"],
      HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
      GIT_PROTOCOL: request.headers["git-protocol"],
    };
    const output = Buffer.from(
      (
        await execa("git", ["http-backend"], {
          env,
          input: body,
          encoding: "buffer",
          stripFinalNewline: false,
          reject: false,
        })
      ).stdout,
    );
    const end = output.indexOf("\r\n\r\n");
    const { Status = "200", ...headers } = Object.fromEntries(
      output
        .toString("utf8", 0, end)
        .split("\r\n")
        .map((line) => line.split(": ")),
    );
    response.writeHead(Number.parseInt(Status, 10), headers).end(output.subarray(end + 4));
  }
  const server = await serveOnLoopback(handle, port);

  return {
    ...server,
    token,
    requests,
    passwords,
    rules,
    run,
    async create(name) {
      await mkdir(join(root, `${name}.git`), { recursive: true });
      await run(name, "init", "--quiet", "--bare", "--initial-branch=main");
    },
    /** Brings back a repository from what `git bundle create --all` wrote. */
    async restore(name, bundle) {
      await execa("git", ["clone", "--quiet", "--mirror", bundle, join(root, `${name}.git`)], { env: GIT_ENV });
    },
    hasBranch: async (name, branch) => (await run(name, "branch", "--list", branch)) !== "",
    /** Adds a commit with these files to a branch, and returns its id. Null deletes one. A repository's first branch is its default. */
    async commit(name, files, branch = "trunk", message = "Change") {
      const folder = join(root, `${name}.git`);
      await mkdir(folder, { recursive: true });
      const git = execa({ cwd: folder, env: GIT_ENV });
      await git`git init --quiet --initial-branch ${branch}`;
      const { stdout: defaultBranch } = await git`git symbolic-ref --short HEAD`;
      const exists = (await run(name, "branch", "--list", branch)) !== "";
      await git`git checkout --quiet ${exists ? [] : ["-B"]} ${branch}`;
      for (const [path, content] of Object.entries(files)) {
        await mkdir(dirname(join(folder, path)), { recursive: true });
        if (content === null) await rm(join(folder, path));
        else
          await (content.linkTo ? symlink(content.linkTo, join(folder, path)) : writeFile(join(folder, path), content));
        if (content?.startsWith?.("#!")) await chmod(join(folder, path), 0o755);
      }
      await git`git add --all`;
      await git`git commit --quiet --message ${message}`;
      const { stdout: commit } = await git`git rev-parse HEAD`;
      await git`git checkout --quiet ${defaultBranch}`;
      return commit;
    },
    /** Returns the tree of a commit with these files written, in base64, and those deleted. No branch moves. */
    async treeWith(name, commit, { additions = [], deletions = [] }) {
      const env = { ...GIT_ENV, GIT_INDEX_FILE: join(root, `${crypto.randomUUID()}.index`) };
      const git = execa({ cwd: join(root, `${name}.git`), env });
      await git`git read-tree ${commit}`;
      for (const { path } of deletions) await git`git rm --quiet --cached --force -- ${path}`;
      for (const { path, contents } of additions) {
        const blob = await git({ input: Buffer.from(contents, "base64") })`git hash-object -w --stdin`;
        await git`git update-index --add --cacheinfo ${`100644,${blob.stdout},${path}`}`;
      }
      return (await git`git write-tree`).stdout;
    },
    async close() {
      server.close();
      await rm(root, { recursive: true, force: true });
    },
  };
}
