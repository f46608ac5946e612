import { mkdir, mkdtemp, rm, symlink, writeFile } from "node:fs/promises";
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

/** The real `git http-backend` on loopback. Repositories under `private/` need the token. */
export async function startGitServer(token = "dummy-git-token") {
  const root = await mkdtemp(join(tmpdir(), "reshape-git-"));
  const requests = [];

  const server = await serveOnLoopback(async (request, response, body) => {
    const url = new URL(request.url, "http://git");
    requests.push(url.pathname);
    const password = Buffer.from(request.headers.authorization?.replace("Basic ", "") ?? "", "base64")
      .toString()
      .split(":")[1];
    if (url.pathname.startsWith("/private/") && password !== token)
      return response.writeHead(401, { "www-authenticate": "Basic" }).end();
    const env = {
      ...GIT_ENV,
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
  });

  return {
    ...server,
    token,
    requests,
    /** Adds a commit with these files to a branch, and returns its id. A repository's first branch is its default. */
    async commit(name, files, branch = "trunk") {
      const folder = join(root, `${name}.git`);
      await mkdir(folder, { recursive: true });
      const git = execa({ cwd: folder, env: GIT_ENV });
      await git`git init --quiet --initial-branch ${branch}`;
      const { stdout: defaultBranch } = await git`git symbolic-ref --short HEAD`;
      await git`git checkout --quiet -B ${branch}`;
      for (const [path, content] of Object.entries(files)) {
        await mkdir(dirname(join(folder, path)), { recursive: true });
        await (content.linkTo ? symlink(content.linkTo, join(folder, path)) : writeFile(join(folder, path), content));
      }
      await git`git add --all`;
      await git`git commit --quiet --message Change`;
      const { stdout: commit } = await git`git rev-parse HEAD`;
      await git`git checkout --quiet ${defaultBranch}`;
      return commit;
    },
    async close() {
      server.close();
      await rm(root, { recursive: true, force: true });
    },
  };
}
