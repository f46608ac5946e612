import { createHash } from "node:crypto";
import { gitHubCommits } from "./github-commits.ts";
import { describedOperation } from "./github-description.ts";

/** `readOnly` and `fineGrained` are fine-grained, and the others are classic. */
export const TOKENS = {
  full: "dummy-github-token-full",
  readOnly: "dummy-github-token-read",
  fineGrained: "dummy-github-token-fine",
  noWorkflows: "dummy-github-token-repo",
};
const SCOPES = { [TOKENS.full]: "repo, workflow", [TOKENS.noWorkflows]: "repo" };

const invalid = (resource, message, headline = "Validation Failed") => [
  422,
  { message: headline, errors: [{ resource, code: "custom", message }] },
];
const NOT_FOUND = [404, { message: "Not Found" }];

const pageOf = (list, { page = 1, per_page = 30 }) => list.slice((page - 1) * per_page, page * per_page);

/** Stands in for GitHub's REST API, as a fetch handler. `git` is the server that holds its repositories. */
export function gitHubApi(
  site: () => string,
  git = {
    create: async (_name) => {},
    hasBranch: async (_name, _branch) => true,
    run: async (..._words) => "0".repeat(40),
  },
) {
  let lastId = 100;
  const state = {
    repositories: new Map(),
    pulls: [],
    /** Each is the route, and those that were answered 304 are in `unchanged` too. */
    calls: [],
    unchanged: [],
    /** Departures from the description, by either side. */
    faults: [],
    /** By route, for one call: "lost" does the work and answers 502, a list is the answer itself, and a function runs first. */
    next: {},
    /** By organisation: the status, 403 or 404, with which its single sign-on refuses every token. */
    singleSignOn: {},
    /** By organisation: "classic" or "lifetime", for the tokens that its policy forbids. */
    tokenPolicies: {},
    /** By repository: the types of the rules on its branches. */
    rules: {},
    signed: new Set<string>(),
    remainingCalls: 5_000,
    /** By commit. */
    checks: {},
    statuses: {},
    logs: {},
    addRepository(full_name, { default_branch = "trunk", hasDrafts = true, isPrivate = true } = {}) {
      const urls = { html_url: `${site()}/${full_name}`, clone_url: `${site()}/${full_name}.git` };
      const data = { full_name, default_branch, private: isPrivate, ...urls };
      state.repositories.set(full_name, { data, hasDrafts });
      return data;
    },
    pullsOf: (name) => state.pulls.filter(({ repository }) => repository === name),
    /** `list` is "comments", "onLines" or "reviews". */
    say(pull, list, login, body, fields = {}) {
      const at = new Date(1_800_000_000_000 + ++lastId * 1_000).toISOString();
      const when = list === "reviews" ? { submitted_at: at } : { created_at: at };
      const said = { id: lastId, user: { login }, body, html_url: pull.html_url, ...when, ...fields };
      pull.said = { ...pull.said, [list]: [...(pull.said?.[list] ?? []), said] };
      return said;
    },
    /** An Actions job on a commit. Its log is handed out from outside the API, as GitHub's is. */
    addJob(commit, name, conclusion, log = "") {
      const output = { title: null, summary: null };
      const job = { id: ++lastId, name, conclusion, status: "completed", app: { slug: "github-actions" }, output };
      state.checks[commit] = [...(state.checks[commit] ?? []), job];
      state.logs[job.id] = log;
    },
  };

  const commits = gitHubCommits(git, state.signed);

  /** Each Actions job is a workflow's only one, and has the id of its run. */
  const jobsOn = (commit) =>
    (state.checks[commit] ?? [])
      .filter(({ app }) => app.slug === "github-actions")
      .map(({ id, name, conclusion, status }) => ({ id, name, conclusion, status }));

  async function serializePull({ repository, head, base, said, sha, ...pull }) {
    const commit = sha ?? (await git.run(repository, "rev-parse", head));
    return { ...pull, head: { ref: head, sha: commit }, base: { ref: base } };
  }
  const lengthError = ({ title = "", body = "" }) =>
    (title.length > 256 || body.length > 65_536) && invalid("Issue", "title or body is too long");

  async function createRepository(owner, body) {
    const name = `${owner}/${body.name}`;
    if (state.repositories.has(name))
      return invalid("Repository", "name already exists on this account", "Repository creation failed.");
    await git.create(name);
    return [201, state.addRepository(name, { default_branch: "main", isPrivate: body.private ?? false })];
  }

  function listRepositories(query) {
    const all = [...state.repositories.values()].map(({ data }) => data);
    const visible = all.filter(({ full_name }) => !state.singleSignOn[full_name.split("/")[0]]);
    const hasMore = pageOf(visible, { ...query, page: query.page + 1 }).length > 0;
    const headers = {
      ...(hasMore && { link: `<${site()}/user/repos?page=${query.page + 1}>; rel="next"` }),
      ...(visible.length < all.length && { "x-github-sso": "partial-results; organizations=1" }),
    };
    return [200, pageOf(visible, query), headers];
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
    return [201, await serializePull(pull)];
  }

  async function routePull(route, pull, { comment_id }, query, body) {
    const list = route.endsWith("/reviews") ? "reviews" : route.includes("/issues/") ? "comments" : "onLines";
    if (route.startsWith("PATCH")) return lengthError(body) || [200, await serializePull(Object.assign(pull, body))];
    if (route.endsWith("{pull_number}")) return [200, await serializePull(pull)];
    if (route.endsWith("/commits")) return [200, pageOf(await commits.list(pull), query)];
    if (route.startsWith("GET")) return [200, pageOf(pull.said?.[list] ?? [], query)];
    if (!comment_id) return [201, state.say(pull, list, "pat", body.body)];
    // Replies to replies are not supported.
    const first = pull.said?.onLines?.find(({ id, in_reply_to_id }) => id === Number(comment_id) && !in_reply_to_id);
    return first
      ? [201, state.say(pull, list, "pat", body.body, { path: first.path, in_reply_to_id: first.id })]
      : NOT_FOUND;
  }

  function ssoError(organisation) {
    const message = "Resource protected by organization SAML enforcement.";
    const link = { "x-github-sso": `required; url=${site()}/orgs/${organisation}/sso?authorization_request=1` };
    return { 403: [403, { message }, link], 404: NOT_FOUND }[state.singleSignOn[organisation]];
  }

  function policyRefusal(organisation, token) {
    const policy = state.tokenPolicies[organisation];
    if (policy === "classic" && token in SCOPES)
      return `\`${organisation}\` forbids access via a personal access token (classic). Please use a GitHub App, OAuth App, or a personal access token with fine-grained permissions.`;
    if (policy === "lifetime")
      return `The '${organisation}' organization forbids access via a personal access tokens (classic) if the token's lifetime is greater than 90 days.`;
  }

  async function dispatch(route, params, query, body) {
    const { owner, repo, org, ref, job_id, run_id, pull_number = params.issue_number } = params;
    if (route === "GET /user") return [200, { id: 42, login: "pat" }];
    if (route === "GET /user/repos") return listRepositories(query);
    if (ssoError(owner ?? org)) return ssoError(owner ?? org);
    if (route.endsWith("/repos"))
      return [undefined, "team"].includes(org) ? createRepository(org ?? "pat", body) : NOT_FOUND;
    const name = `${owner}/${repo}`;
    if (!state.repositories.has(name)) return NOT_FOUND;
    if (route === "GET /repos/{owner}/{repo}") return [200, state.repositories.get(name).data];
    if (route.endsWith("/check-runs")) return [200, { check_runs: pageOf(state.checks[ref] ?? [], query) }];
    if (route.endsWith("/status")) return [200, { statuses: pageOf(state.statuses[ref] ?? [], query) }];
    if (route.includes("/rules/")) return [200, (state.rules[name] ?? []).map((type) => ({ type }))];
    if (route.endsWith("/git/refs")) return commits.createRef(name, body);
    if (route.endsWith("/merges")) return commits.merge(name, body);
    if (route.endsWith("/actions/runs")) {
      const runs = jobsOn(query.head_sha).map((job) => ({ ...job, workflow_id: job.id, event: "pull_request" }));
      return [200, { workflow_runs: pageOf(runs, query) }];
    }
    if (run_id)
      return [
        200,
        {
          jobs: Object.keys(state.checks)
            .flatMap(jobsOn)
            .filter(({ id }) => id === +run_id),
        },
      ];
    if (job_id) return job_id in state.logs ? [302, null, { location: `${site()}/logs/${job_id}` }] : NOT_FOUND;
    if (pull_number) {
      const pull = state.pullsOf(name)[pull_number - 1];
      return pull ? routePull(route, pull, params, query, body) : NOT_FOUND;
    }
    if (route.startsWith("POST")) return lengthError(body) || createPull(name, body);
    const matches = (pull) =>
      `${owner}:${pull.head}` === query.head && ["all", pull.state].includes(query.state ?? "open");
    return [200, await Promise.all(state.pullsOf(name).filter(matches).map(serializePull).reverse())];
  }

  async function handle(request: Request) {
    const url = new URL(request.url);
    if (url.pathname.startsWith("/logs/")) {
      if (request.headers.has("authorization")) throw new Error("The token went along to a log's address");
      return new Response(state.logs[url.pathname.slice("/logs/".length)]);
    }
    const query = Object.fromEntries(url.searchParams);
    const body = request.method === "GET" ? undefined : await request.json();
    const token = /^(?:token|bearer) (.+)$/i.exec(request.headers.get("authorization") ?? "")?.[1];
    if (url.pathname === (url.hostname.startsWith("api.") ? "/graphql" : "/api/graphql")) {
      const mayWrite = Object.values(TOKENS).includes(token) && token !== TOKENS.readOnly;
      return mayWrite ? Response.json(await commits.graphQl(body)) : Response.json({}, { status: 401 });
    }
    const { route, params, answer } = describedOperation(
      request.method,
      url.pathname.replace("/api/v3", ""),
      query,
      body,
    );
    state.calls.push(route);
    if (!request.headers.get("user-agent")) return answer(403, { message: "A User-Agent header is required" });
    if (!token) {
      const found = state.repositories.get(`${params.owner}/${params.repo}`)?.data;
      return found?.private === false ? answer(200, found) : answer(...NOT_FOUND);
    }
    if (!Object.values(TOKENS).includes(token)) return answer(401, { message: "Bad credentials" });
    const forbidden = policyRefusal(params.owner ?? params.org, token);
    if (forbidden) return answer(403, { message: forbidden });
    if (
      (token === TOKENS.readOnly && request.method !== "GET") ||
      (!(token in SCOPES) && route.endsWith("/check-runs"))
    )
      return answer(403, { message: "Resource not accessible by personal access token" });
    const planned = state.next[route];
    delete state.next[route];
    if (Array.isArray(planned)) return answer(...planned);
    if (typeof planned === "function") await planned();
    const [status, value, own] = await dispatch(route, params, query, body);
    if (planned === "lost") return new Response("Bad Gateway", { status: 502 });

    const etag = `"${createHash("sha1").update(JSON.stringify(value)).digest("hex")}"`;
    const isUnchanged = status === 200 && request.headers.get("if-none-match") === etag;
    if (isUnchanged) state.unchanged.push(route);
    else state.remainingCalls--;
    const limits = {
      "x-ratelimit-remaining": state.remainingCalls,
      "x-ratelimit-reset": Math.ceil(Date.now() / 1_000) + 600,
    };
    const headers = { ...own, ...limits, etag, ...(token in SCOPES && { "x-oauth-scopes": SCOPES[token] }) };
    if (isUnchanged || status === 302) return new Response(null, { status: isUnchanged ? 304 : status, headers });
    return answer(status, value, headers);
  }

  const fetch = (request: Request) =>
    handle(request).catch((error) => {
      state.faults.push(error.message);
      return Response.json({ message: error.message }, { status: 400 });
    });
  return Object.assign(state, { fetch, policyRefusal });
}
