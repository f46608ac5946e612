import { afterEach, beforeEach, expect } from "vitest";
import { gitHubApi, TOKENS } from "../../support/github-api.ts";
import { checkpoint } from "../../support/host-answers.ts";
import { call, newSession, ok, register } from "./client.ts";
import { outside } from "./outside.ts";
import { changed, dialAsHost } from "./scripted-host.ts";

export const SITE = "http://github.test";
export const PUSHED = {
  kind: "pushed",
  tip: "0".repeat(40),
  commits: ["0".repeat(40)],
  ownCommits: [],
  hasBranch: true,
  keptOthersWork: false,
  upstreamMoved: false,
};

export let api: ReturnType<typeof gitHubApi>;
export let user: Awaited<ReturnType<typeof register>>;
export let id: string;
export let host: Awaited<ReturnType<typeof dialAsHost>>;

export const connect = (token) => call(user, "PUT", "/api/github/token", { token });

export async function toGitHub(body = {}) {
  const path = `/api/sessions/${id}/export/github`;
  await ok(user, "POST", path, body);
  await expect.poll(async () => (await ok(user, "GET", path)).run.status, { interval: 10 }).not.toBe("running");
  return (await ok(user, "GET", path)).run;
}

/** Returns the token that the host is given. */
export async function importFrom(url, branch = "trunk") {
  const importing = ok(user, "POST", `/api/projects/import/${id}`, { git_url: url });
  const imported = { source: { kind: "git", url, branch }, root: null };
  const turn = await host.nextTurn();
  const { token } = await ok(host, "POST", "/api/host/upstream-token", turn.task.request.url);
  host.endTurn(turn, { ...changed(), checkpoint: await host.stored(), madeBy: "import", imported });
  await importing;
  return token;
}

/** Gives each test a new session, a host and a GitHub, with the user's token connected. */
export function withConnectedSession() {
  beforeEach(async () => {
    api = gitHubApi(() => SITE);
    Object.assign(outside.services, { "api.github.test": api.fetch, "github.test": api.fetch });
    outside.jobs.push = () => PUSHED;
    user ??= await register();
    await connect(TOKENS.full);
    id = await newSession(user);
    host = await dialAsHost(id);
    host.emit({ type: "base_saved", checkpoint: checkpoint() });
    await host.next("ack");
  });

  afterEach(async () => {
    await ok(user, "DELETE", `/api/sessions/${id}`);
    expect(api.faults).toEqual([]);
  });
}
