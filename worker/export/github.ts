import { Octokit } from "@octokit/core";
import * as z from "zod";
import { settings } from "../lib/settings.ts";
import type { ImportSource } from "../protocol/projects.ts";
import { explainGitHub, saidBy, statusOf } from "./github-failures.ts";

const TIMEOUT_MS = 30_000;

const Link = z.url({ protocol: /^https?$/ });
const User = z.object({ id: z.number(), login: z.string() });
const Repository = z.object({ full_name: z.string(), html_url: Link, clone_url: Link, default_branch: z.string() });
export type Repository = z.infer<typeof Repository>;
const Pull = z.object({ number: z.number(), html_url: Link, state: z.string(), merged_at: z.string().nullable() });

/** Where the service keeps its pages and its git remotes. An Enterprise server has its API there too. */
export const gitHubSite = () => new URL(settings().GITHUB_API_URL).origin.replace("//api.", "//");

/** `owner/name`, if the project came from the very service that the token is for. */
export function nameOnGitHub(source: Pick<ImportSource, "url"> | null): string | undefined {
  const url = URL.parse(source?.url ?? "");
  return url?.origin === gitHubSite() ? /^\/([\w.-]+\/[\w.-]+?)(\.git)?$/.exec(url.pathname)?.[1] : undefined;
}

/** A renamed repository redirects. The token follows only within the API. */
async function fetchWithinApi(url: string, init: RequestInit): Promise<Response> {
  const timeout = new AbortController();
  const timer = setTimeout(() => timeout.abort(), TIMEOUT_MS);
  const send = (address: string) => fetch(address, { ...init, redirect: "manual", signal: timeout.signal });
  try {
    const response = await send(url);
    const moved = [301, 307].includes(response.status) && URL.parse(response.headers.get("location") ?? "");
    return moved && moved.origin === new URL(url).origin ? await send(moved.href) : response;
  } finally {
    clearTimeout(timer);
  }
}

function split(fullName: string) {
  const [owner = "", repo = ""] = fullName.split("/");
  return { owner, repo };
}

/** The calls that an export makes. Each failure becomes a sentence for the user. */
export class GitHub {
  private readonly request;

  constructor(token: string) {
    const options = { baseUrl: settings().GITHUB_API_URL, userAgent: "reshape", request: { fetch: fetchWithinApi } };
    this.request = new Octokit({ auth: token, ...options }).request;
  }

  async user() {
    return User.parse((await this.request("GET /user").catch(explainGitHub("read your profile"))).data);
  }

  async findRepository(fullName: string): Promise<Repository | undefined> {
    const found = await this.request("GET /repos/{owner}/{repo}", split(fullName)).catch((error) =>
      statusOf(error) === 404 ? undefined : explainGitHub("read this repository")(error),
    );
    return found && Repository.parse(found.data);
  }

  /** Undefined when the name is taken. */
  async createRepository(fullName: string, login: string, isPrivate: boolean): Promise<Repository | undefined> {
    const { owner, repo: name } = split(fullName);
    const creating =
      owner.toLowerCase() === login.toLowerCase()
        ? this.request("POST /user/repos", { name, private: isPrivate })
        : this.request("POST /orgs/{org}/repos", { org: owner, name, private: isPrivate });
    const created = await creating.catch((error) =>
      /already exists/i.test(saidBy(error))
        ? undefined
        : explainGitHub(`create repositories for ${owner}`, "Administration")(error),
    );
    return created && Repository.parse(created.data);
  }

  /** The open pull request of a branch, else its newest. */
  async findPull({ full_name }: Pick<Repository, "full_name">, branch: string) {
    const names = split(full_name);
    const query = { ...names, head: `${names.owner}:${branch}`, state: "all" } as const;
    const found = await this.request("GET /repos/{owner}/{repo}/pulls", query).catch(explainPulls);
    const pulls = Pull.array().parse(found.data);
    return pulls.find(({ state }) => state === "open") ?? pulls[0];
  }

  /** Private repositories on some plans have no drafts. */
  async openPull({ full_name, default_branch }: Repository, head: string, text: { title: string; body: string }) {
    const open = async (draft: boolean) => {
      const pull = { ...split(full_name), ...text, head, base: default_branch, draft };
      return { ...Pull.parse((await this.request("POST /repos/{owner}/{repo}/pulls", pull)).data), draft };
    };
    return open(true)
      .catch((error) =>
        /draft pull requests are not supported/i.test(saidBy(error)) ? open(false) : Promise.reject(error),
      )
      .catch(explainPulls);
  }

  async updatePull({ full_name }: Repository, pull_number: number, text: { title: string; body: string }) {
    const change = { ...split(full_name), pull_number, ...text };
    await this.request("PATCH /repos/{owner}/{repo}/pulls/{pull_number}", change).catch(explainPulls);
  }
}

const explainPulls = explainGitHub("work with this repository's pull requests", "Pull requests");
