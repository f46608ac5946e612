import { runInDurableObject } from "cloudflare:test";
import { describe, expect, test } from "vitest";
import { NO_FACTS } from "../../worker/protocol/host/exports.ts";
import { accountObject, sessionObject } from "../../worker/storage/stubs.ts";
import { TOKENS } from "../support/github-api.ts";
import { call, ok, register } from "./support/client.ts";
import { api, connect, host, id, importFrom, SITE, toGitHub, user, withConnectedSession } from "./support/github.ts";
import { outside } from "./support/outside.ts";
import { changed } from "./support/scripted-host.ts";

withConnectedSession();

/** Ends the pause that GitHub has asked for, as time would. */
const waitOutPause = () =>
  runInDurableObject(sessionObject(id), (_, { storage: { kv } }) => {
    const asked = kv.get("pull-asked");
    for (const pace of Object.values(asked.paces)) pace.callAfter = 0;
    kv.put("pull-asked", asked);
  });

async function importAndChange(...where) {
  await importFrom(...where);
  await ok(user, "POST", `/api/sessions/${id}/messages`, { content: "Change it" });
  host.endTurn(await host.nextTurn(), changed());
  await expect.poll(async () => (await ok(user, "GET", `/api/sessions/${id}/export/github`)).changes).toBe(1);
}

test("a token is checked, sealed, never sent back, and erased with the account", async () => {
  expect(await connect("dummy-wrong")).toMatchObject({ status: 400, body: { code: "bad_github_token" } });
  const other = await register();
  const connected = await ok(other, "PUT", "/api/github/token", { token: TOKENS.full });
  expect(connected).toEqual({ available: true, login: "pat", site: SITE });
  const account = accountObject((await ok(other, "GET", "/api/auth/me")).id);
  const stored = () => runInDurableObject(account, (_, { storage }) => storage.kv.get("github"));
  expect(await stored()).not.toContain(TOKENS.full);
  await ok(other, "DELETE", "/api/auth/me");
  expect(await stored()).toBeUndefined();
});

describe("a new repository", () => {
  const limited = { "x-ratelimit-remaining": "0", "retry-after": "600" };

  test.each([
    ["a revoked token", "GET /user", [401, { message: "Bad credentials" }], "did not accept the token"],
    ["a rate limit", "POST /user/repos", [403, { message: "API rate limit exceeded" }, limited], "in 10 minutes"],
    ["a lost answer", "POST /user/repos", "lost", "GitHub is not answering"],
  ])("%s is explained, and a repeat makes one repository", async (_what, route, answer, sentence) => {
    api.next[route] = answer;
    expect(await toGitHub({ repository: "app" })).toEqual({
      status: "failed",
      detail: expect.stringContaining(sentence),
    });
    await waitOutPause();
    expect((await toGitHub({ repository: "app" })).status).toBe("done");
    expect([...api.repositories.keys()]).toEqual(["pat/app"]);
  });

  test("a secondary limit with no time in it gets a minute's pause, then two, and no call meanwhile", async () => {
    const sentences = [];
    for (const _ of [1, 2]) {
      api.next["GET /user"] = [403, { message: "You have exceeded a secondary rate limit." }];
      sentences.push((await toGitHub({ repository: "app" })).detail);
      const calls = api.calls.length;
      expect([(await toGitHub({ repository: "app" })).detail, api.calls.length]).toEqual([sentences.at(-1), calls]);
      await waitOutPause();
    }
    expect(sentences).toEqual([expect.stringContaining("in a minute"), expect.stringContaining("in 2 minutes")]);
    expect((await toGitHub({ repository: "app" })).status).toBe("done");
  });

  test("a GitHub that gives no answer is named, and is not our fault", async () => {
    outside.services["api.github.test"] = () => Promise.reject(new DOMException("Timed out", "AbortError"));
    expect((await toGitHub({ repository: "app" })).detail).toContain("GitHub is not answering");
  });

  test("its commits have the no-reply address of this server", async () => {
    await toGitHub({ repository: "app" });
    expect(outside.jobsRun.at(-1).input.series.whole.author.email).toBe("42+pat@users.noreply.github.test");
  });

  test("a token without the permission is told which it lacks", async () => {
    await connect(TOKENS.readOnly);
    expect((await toGitHub({ repository: "app" })).detail).toContain("Administration permission");
  });

  test("is not made for a token that could not push its workflows", async () => {
    outside.jobs.facts = () => ({ ...NO_FACTS, hasWorkflows: true });
    await connect(TOKENS.noWorkflows);
    expect([(await toGitHub({ repository: "app" })).detail, api.repositories.size]).toEqual([
      expect.stringContaining("workflow scope"),
      0,
    ]);
  });

  test("a name that is taken is never pushed to, even if the token could not see it at first", async () => {
    api.addRepository("pat/app");
    api.next["GET /repos/{owner}/{repo}"] = [404, { message: "Not Found" }];
    for (const _ of [1, 2]) expect((await toGitHub({ repository: "app" })).detail).toContain("pat/app is taken");
    expect(outside.jobsRun.map(({ kind }) => kind)).not.toContain("push");
    expect((await toGitHub({ repository: "team/app" })).status).toBe("done");
  });
});

describe("a pull request", () => {
  test("is opened once despite a lost answer, and anew after it was closed", async () => {
    api.addRepository("team/shop");
    await importAndChange(`${SITE}/team/shop`);
    api.next["POST /repos/{owner}/{repo}/pulls"] = "lost";
    expect((await toGitHub()).status).toBe("failed");
    expect((await toGitHub()).detail).toBe("Pull request #1 is up to date.");
    api.pulls[0].state = "closed";
    expect((await toGitHub()).detail).toBe("Draft pull request #2 is open.");
    expect(api.pulls[1].head).toBe(`${api.pulls[0].head}-2`);
  });

  test("that was closed and reopened takes the next export", async () => {
    api.addRepository("team/shop");
    await importAndChange(`${SITE}/team/shop`);
    await toGitHub();
    const states = [];
    for (const state of ["closed", "open"]) {
      api.pulls[0].state = state;
      states.push((await ok(user, "POST", `/api/sessions/${id}/pull-request/refresh`)).pull_request.state);
    }
    expect([...states, (await toGitHub()).detail]).toEqual(["closed", "draft", "Pull request #1 is up to date."]);
  });

  test.each([
    ["classic", /Connect a fine-grained one.*forbids access via/],
    ["lifetime", /90 days/],
  ])("is refused with the organisation's own reason, under its %s policy", async (policy, sentence) => {
    api.addRepository("team/shop");
    await importAndChange(`${SITE}/team/shop`);
    api.tokenPolicies.team = policy;
    const { detail } = await toGitHub();
    expect([detail, detail.includes("repo scope")]).toEqual([expect.stringMatching(sentence), false]);
  });

  test("aims at the real default branch, and does without a draft where there are none", async () => {
    api.addRepository("team/shop", { default_branch: "develop", hasDrafts: false });
    await importAndChange(`${SITE}/team/shop.git`, "feature");
    expect((await toGitHub()).notes.join()).toMatch(/builds on feature.*no drafts/);
    expect(api.pulls).toMatchObject([{ base: "develop", draft: false }]);
  });
});

describe("single sign-on", () => {
  test.each([
    [403, /single sign-on.*github.test\/orgs\/team\/sso/],
    [404, /cannot see team\/shop. If your organisation uses single sign-on/],
  ])("is named when GitHub answers %d", async (status, sentence) => {
    api.addRepository("team/shop");
    await importFrom(`${SITE}/team/shop`);
    api.singleSignOn.team = status;
    expect((await toGitHub()).detail).toMatch(sentence);
  });

  test("stops the import of a private repository with its link, and a public one goes on without the token", async () => {
    api.addRepository("team/shop");
    api.addRepository("team/open", { isPrivate: false });
    api.singleSignOn.team = 403;
    const refused = await call(user, "POST", `/api/projects/import/${id}`, { git_url: `${SITE}/team/shop` });
    expect(refused.body).toEqual({ code: "import_refused", detail: expect.stringContaining("/orgs/team/sso") });
    expect(await importFrom(`${SITE}/team/open`)).toBeUndefined();
  });
});

test("an import uses the connected token, whose repositories are listed page by page", async () => {
  for (let number = 1; number <= 31; number++) api.addRepository(`pat/app-${number}`);
  api.addRepository("team/shop");
  api.singleSignOn.team = 403;
  const pages = [
    await ok(user, "GET", "/api/github/repositories"),
    await ok(user, "GET", "/api/github/repositories?page=2"),
  ];
  expect(pages).toMatchObject([
    { repositories: { length: 30 }, has_more: true, some_need_sso: true },
    { repositories: [{ name: "pat/app-31", private: true }], has_more: false },
  ]);
  expect(await importFrom(pages[1].repositories[0].url)).toBe(TOKENS.full);
});

test("an import from another service does not get the connected token", async () => {
  expect(await importFrom("http://elsewhere.test/pat/app-1")).toBeUndefined();
});

test("the host gets the token only during an update, and only for GitHub's own address", async () => {
  const tokenFor = async (url) => (await ok(host, "POST", "/api/host/upstream-token", url)).token;
  await importFrom(`${SITE}/team/shop`);
  expect(await tokenFor(`${SITE}/team/shop`)).toBeUndefined();
  await ok(user, "POST", `/api/sessions/${id}/update`, {});
  expect(await tokenFor(`${SITE}/team/shop`)).toBe(TOKENS.full);
  expect(await tokenFor("http://github.test.example/team/shop")).toBeUndefined();
});
