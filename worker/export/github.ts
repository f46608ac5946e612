import { Octokit } from "@octokit/core";
import * as z from "zod";
import { settings } from "../lib/settings.ts";
import { withTimeout } from "../lib/waiting.ts";
import type { GitHubRepositories } from "../protocol/api/export.ts";
import type { ImportSource } from "../protocol/api/projects.ts";
import { Link } from "../protocol/api/pull-request.ts";
import { explainGitHub, messageOf, singleSignOnOf, statusOf } from "./github-failures.ts";
import { keepPace, Pace } from "./github-pace.ts";

const TIMEOUT_MS = 30_000;
const REPOSITORIES_PER_PAGE = 30;

const User = z.object({ id: z.number(), login: z.string() });
const Repository = z.object({ full_name: z.string(), html_url: Link, clone_url: Link, default_branch: z.string() });
export type Repository = z.infer<typeof Repository>;
export const Pull = z.object({
  number: z.number(),
  html_url: Link,
  title: z.string(),
  body: z.string().nullable(),
  state: z.string(),
  draft: z.boolean().default(false),
  merged_at: z.string().nullable(),
  head: z.object({ sha: z.string() }),
  base: z.object({ ref: z.string() }),
});
export type Pull = z.infer<typeof Pull>;

/** Returns the origin of GitHub's pages and git remotes. An Enterprise server has its API there too. */
export const gitHubSite = () => new URL(settings().GITHUB_API_URL).origin.replace("//api.", "//");

/** Returns `owner/name` if the project came from the GitHub server that the token is for. */
export function nameOnGitHub(source: Pick<ImportSource, "url"> | null): string | undefined {
  const url = URL.parse(source?.url ?? "");
  return url?.origin === gitHubSite() ? /^\/([\w.-]+\/[\w.-]+?)(\.git)?$/.exec(url.pathname)?.[1] : undefined;
}

/** A renamed repository redirects. Only redirects within the API are followed, so the token cannot leak. */
const fetchWithinApi = (url: string, init: RequestInit) =>
  withTimeout(TIMEOUT_MS, async (signal) => {
    const send = (address: string) => fetch(address, { ...init, redirect: "manual", signal });
    const first = await send(url);
    const moved = [301, 307].includes(first.status) && URL.parse(first.headers.get("location") ?? "");
    const response = moved && moved.origin === new URL(url).origin ? await send(moved.href) : first;
    return { response, body: await response.text() };
  }).catch(() => {
    // Octokit would pass an abort on as it is, and reports any other failure as the server's.
    throw new Error("No answer came");
  });

export function split(fullName: string) {
  const [owner = "", repo = ""] = fullName.split("/");
  return { owner, repo };
}

/** Calls GitHub's API with one user's token, and turns each failure into a sentence for the user. */
export class GitHub {
  readonly request;

  /** `pace` is kept up to date. While it forbids calls, they are refused here as GitHub would refuse them. */
  constructor(token: string | undefined, pace = Pace.parse({})) {
    const refusal = () => {
      const headers = { "retry-after": `${Math.ceil((pace.callAfter - Date.now()) / 1_000)}` };
      return new Response("Rate limit", { status: 429, headers });
    };
    const fetch = async (url: string, init: RequestInit) => {
      if (Date.now() < pace.callAfter) return refusal();
      const { response, body } = await fetchWithinApi(url, init);
      keepPace(pace, response, body);
      return pace.refusals > 0 ? refusal() : new Response(body || null, response);
    };
    const options = { baseUrl: settings().GITHUB_API_URL, userAgent: "reshape", request: { fetch } };
    this.request = new Octokit({ auth: token, ...options }).request;
  }

  /** Only a classic token reports its scopes. Each server has a no-reply domain of its own. */
  async user() {
    const { data, headers } = await this.request("GET /user").catch(explainGitHub("read your profile"));
    const { id, login } = User.parse(data);
    const email = `${id}+${login}@users.noreply.${new URL(gitHubSite()).hostname}`;
    return { login, email, lacksWorkflowScope: headers["x-oauth-scopes"]?.includes("workflow") === false };
  }

  async repositories(page: number): Promise<GitHubRepositories> {
    const query = { sort: "pushed", per_page: REPOSITORIES_PER_PAGE, page } as const;
    const { data, headers } = await this.request("GET /user/repos", query).catch(explainGitHub("list repositories"));
    const found = Repository.extend({ private: z.boolean() }).array().parse(data);
    return {
      repositories: found.map((each) => ({ name: each.full_name, url: each.html_url, private: each.private })),
      has_more: /rel="next"/.test(headers.link ?? ""),
      some_need_sso: `${headers["x-github-sso"]}`.startsWith("partial-results"),
    };
  }

  async findRepository(fullName: string): Promise<Repository | undefined> {
    const found = await this.request("GET /repos/{owner}/{repo}", split(fullName)).catch((error) =>
      statusOf(error) === 404 && !singleSignOnOf(error) ? undefined : explainGitHub("read this repository")(error),
    );
    return found && Repository.parse(found.data);
  }

  /** Returns undefined if the name is taken. */
  async createRepository(fullName: string, login: string, isPrivate: boolean): Promise<Repository | undefined> {
    const { owner, repo: name } = split(fullName);
    const creating =
      owner.toLowerCase() === login.toLowerCase()
        ? this.request("POST /user/repos", { name, private: isPrivate })
        : this.request("POST /orgs/{org}/repos", { org: owner, name, private: isPrivate });
    const created = await creating.catch((error) =>
      /already exists/i.test(messageOf(error))
        ? undefined
        : explainGitHub(`create repositories for ${owner}`, "Administration")(error),
    );
    return created && Repository.parse(created.data);
  }

  /** Only rulesets can be read without an admin's rights. A server that has none answers 404. */
  async requiresSignatures(fullName: string, branch: string): Promise<boolean> {
    const query = { ...split(fullName), branch, per_page: 100 };
    const found = await this.request("GET /repos/{owner}/{repo}/rules/branches/{branch}", query).catch((error) =>
      [403, 404].includes(statusOf(error) ?? 0) ? undefined : explainGitHub("read the repository's rules")(error),
    );
    const rules = z.array(z.object({ type: z.string() })).parse(found?.data ?? []);
    return rules.some(({ type }) => type === "required_signatures");
  }

  /** Returns the branch's open pull request, or else its newest. */
  async findPull(fullName: string, branch: string) {
    const names = split(fullName);
    const query = { ...names, head: `${names.owner}:${branch}`, state: "all" } as const;
    const found = await this.request("GET /repos/{owner}/{repo}/pulls", query).catch(explainPulls);
    const pulls = Pull.array().parse(found.data);
    return pulls.find(({ state }) => state === "open") ?? pulls[0];
  }

  /** Opens a draft pull request, or an ordinary one where the repository's plan has no drafts. */
  async openPull({ full_name, default_branch }: Repository, head: string, text: { title: string; body: string }) {
    const open = async (draft: boolean) => {
      const pull = { ...split(full_name), ...text, head, base: default_branch, draft };
      return { ...Pull.parse((await this.request("POST /repos/{owner}/{repo}/pulls", pull)).data), draft };
    };
    return open(true)
      .catch((error) =>
        /draft pull requests are not supported/i.test(messageOf(error)) ? open(false) : Promise.reject(error),
      )
      .catch(explainPulls);
  }

  async updatePull({ full_name }: Repository, pull_number: number, text: { title?: string; body: string }) {
    const change = { ...split(full_name), pull_number, ...text };
    await this.request("PATCH /repos/{owner}/{repo}/pulls/{pull_number}", change).catch(explainPulls);
  }

  /** A line comment is answered in its thread. `comment_id` is the id of the thread's first comment. */
  async comment(fullName: string, number: number, body: string, comment_id?: number) {
    const comment = { ...split(fullName), body };
    const posting = comment_id
      ? this.request("POST /repos/{owner}/{repo}/pulls/{pull_number}/comments/{comment_id}/replies", {
          ...comment,
          pull_number: number,
          comment_id,
        })
      : this.request("POST /repos/{owner}/{repo}/issues/{issue_number}/comments", { ...comment, issue_number: number });
    await posting.catch(explainPulls);
  }
}

export const explainPulls = explainGitHub("work with this repository's pull requests", "Pull requests");
