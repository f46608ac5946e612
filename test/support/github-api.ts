import { describedOperation } from "./github-description.ts";

export const TOKENS = { full: "dummy-github-token-full", readOnly: "dummy-github-token-read" };

const invalid = (resource, message, headline = "Validation Failed") => [
  422,
  { message: headline, errors: [{ resource, code: "custom", message }] },
];
const NOT_FOUND = [404, { message: "Not Found" }];

/** Stands in for GitHub's REST API, as a fetch handler. `git` is the server that holds its repositories. */
export function gitHubApi(
  site: () => string,
  git = { create: async (_name) => {}, hasBranch: async (_name, _branch) => true },
) {
  const state = {
    repositories: new Map(),
    pulls: [],
    calls: [],
    /** Departures from the description, by either side. */
    faults: [],
    /** By route, for one call: "lost" does the work and answers 502, and a list is the answer itself. */
    next: {},
    addRepository(full_name, { default_branch = "trunk", hasDrafts = true, isPrivate = true } = {}) {
      const urls = { html_url: `${site()}/${full_name}`, clone_url: `${site()}/${full_name}.git` };
      const data = { full_name, default_branch, private: isPrivate, ...urls };
      state.repositories.set(full_name, { data, hasDrafts });
      return data;
    },
    pullsOf: (name) => state.pulls.filter(({ repository }) => repository === name),
  };

  const shown = ({ repository, head, base, ...pull }) => ({ ...pull, head: { ref: head }, base: { ref: base } });
  const tooLong = ({ title = "", body = "" }) =>
    (title.length > 256 || body.length > 65_536) && invalid("Issue", "title or body is too long");

  async function createRepository(owner, body) {
    const name = `${owner}/${body.name}`;
    if (state.repositories.has(name))
      return invalid("Repository", "name already exists on this account", "Repository creation failed.");
    await git.create(name);
    return [201, state.addRepository(name, { default_branch: "main", isPrivate: body.private ?? false })];
  }

  async function createPull(name, body) {
    if (body.draft && !state.repositories.get(name).hasDrafts)
      return invalid("PullRequest", "Draft pull requests are not supported in this repository.");
    if (!(await git.hasBranch(name, body.head)) || !(await git.hasBranch(name, body.base)))
      return invalid("PullRequest", "head or base is invalid");
    if (state.pullsOf(name).some((pull) => pull.head === body.head && pull.state === "open"))
      return invalid("PullRequest", `A pull request already exists for ${body.head}.`);
    const number = state.pullsOf(name).length + 1;
    const pull = { ...body, repository: name, number, state: "open", merged_at: null };
    state.pulls.push(Object.assign(pull, { html_url: `${site()}/${name}/pull/${number}` }));
    return [201, shown(pull)];
  }

  async function serve(route, { owner, repo, org, pull_number }, query, body) {
    if (route === "GET /user") return [200, { id: 42, login: "pat" }];
    if (route.endsWith("/repos"))
      return [undefined, "team"].includes(org) ? createRepository(org ?? "pat", body) : NOT_FOUND;
    const name = `${owner}/${repo}`;
    if (!state.repositories.has(name)) return NOT_FOUND;
    if (route === "GET /repos/{owner}/{repo}") return [200, state.repositories.get(name).data];
    if (route.startsWith("GET")) {
      const matches = (pull) =>
        `${owner}:${pull.head}` === query.head && ["all", pull.state].includes(query.state ?? "open");
      return [200, state.pullsOf(name).filter(matches).map(shown).reverse()];
    }
    if (route.startsWith("POST")) return tooLong(body) || createPull(name, body);
    const pull = state.pullsOf(name)[pull_number - 1];
    return pull ? tooLong(body) || [200, shown(Object.assign(pull, body))] : NOT_FOUND;
  }

  async function answerTo(request: Request) {
    const url = new URL(request.url);
    const query = Object.fromEntries(url.searchParams);
    const body = request.method === "GET" ? undefined : await request.json();
    const { route, params, answer } = describedOperation(
      request.method,
      url.pathname.replace("/api/v3", ""),
      query,
      body,
    );
    state.calls.push(route);
    const token = /^(?:token|bearer) (.+)$/i.exec(request.headers.get("authorization") ?? "")?.[1];
    if (!request.headers.get("user-agent")) return answer(403, { message: "A User-Agent header is required" });
    if (!Object.values(TOKENS).includes(token)) return answer(401, { message: "Bad credentials" });
    if (token === TOKENS.readOnly && request.method !== "GET")
      return answer(403, { message: "Resource not accessible by personal access token" });
    const planned = state.next[route];
    delete state.next[route];
    if (Array.isArray(planned)) return answer(...planned);
    const served = answer(...(await serve(route, params, query, body)));
    return planned === "lost" ? new Response("Bad Gateway", { status: 502 }) : served;
  }

  const fetch = (request: Request) =>
    answerTo(request).catch((error) => {
      state.faults.push(error.message);
      return Response.json({ message: error.message }, { status: 400 });
    });
  return Object.assign(state, { fetch });
}
