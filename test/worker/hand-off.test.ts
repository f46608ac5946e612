import { beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { NO_FACTS } from "../../worker/protocol/host/exports.ts";
import { TOKENS } from "../support/github-api.ts";
import { checkpoint } from "../support/host-answers.ts";
import { call, ok } from "./support/client.ts";
import {
  api,
  connect,
  host,
  id,
  importFrom,
  PUSHED,
  SITE,
  toGitHub,
  user,
  withConnectedSession,
} from "./support/github.ts";
import { outside } from "./support/outside.ts";
import { newComment, share } from "./support/review.ts";
import { changed } from "./support/scripted-host.ts";

withConnectedSession();

describe("a hand-off", () => {
  const own = (path) => `/api/sessions/${id}${path}`;
  const draft = (method = "GET") => ok(user, method, own("/pull-request/draft"));
  const look = async (method = "POST") =>
    (await ok(user, method, own(`/pull-request${method === "POST" ? "/refresh" : ""}`))).pull_request;
  const lastPush = () => outside.jobsRun.findLast(({ kind }) => kind === "push").input;
  const pushedSubjects = () => lastPush().series.commits.map(({ subject }) => subject);
  const lastMessage = async () => (await ok(user, "GET", own("/messages"))).at(-1);
  const merge = () => Object.assign(api.pulls.at(-1), { state: "closed", merged_at: "2026-01-01T00:00:00Z" });
  const COMMIT = "0".repeat(40);

  async function finish(outcome) {
    const turn = await host.nextTurn();
    host.endTurn(turn, outcome);
    await expect.poll(async () => (await lastMessage()).result, { interval: 5 }).toBeDefined();
    return turn;
  }
  let digit: number;
  const next = (fields) => ({ ...changed(), checkpoint: checkpoint(`${++digit}`), ...fields });
  async function change(content, summary) {
    await ok(user, "POST", own("/messages"), { content });
    await finish(next({ title: content, summary }));
  }

  beforeEach(async () => {
    digit = 0;
    api.addRepository("team/shop");
    await importFrom(`${SITE}/team/shop`);
    await change("Show prices with tax", "Prices now include tax.");
  });

  test("sends the user's words in the template, and a later one leaves the engineer's as they are", async () => {
    const template = "## Summary\n<!-- Say why -->\n\n## Checklist\n- [ ] Tested";
    outside.jobs.facts = () => ({ ...NO_FACTS, template, variables: ["TAX_RATE"] });
    const shown = await draft();
    expect(shown).toMatchObject({
      title: "Prices now include tax",
      template,
      drafted_by: "versions",
      is_branch_fixed: false,
    });
    await toGitHub({
      title: "[PAY-1] Add tax",
      description: "For the EU.",
      branch: "pay/tax",
      version_id: shown.version_id,
    });
    const [pull] = api.pulls;
    expect([pull.title, pull.head, ...pushedSubjects()]).toEqual(["[PAY-1] Add tax", "pay/tax", "[PAY-1] Add tax"]);
    expect(pull.body).toMatch(/^## Summary\s+<!--.*For the EU.*TAX\\_RATE.*No check is on record.*## Checklist/s);

    pull.title = "feat: tax";
    pull.body = `Looks fine.\r\n${pull.body.replace("[ ]", "[x]").replaceAll("\n", "\r\n")}`;
    await change("still broken, pls fix", "Done! The basket's total now includes tax too. Have a look.");
    expect((await ok(user, "GET", own("/export/github"))).run).toMatchObject({
      is_outdated: true,
      detail: "One later change is not on GitHub yet.",
    });
    expect((await call(user, "POST", own("/export/github"), { version_id: shown.version_id })).status).toBe(409);
    expect(await draft()).toMatchObject({
      title: "feat: tax",
      earlier_description: "For the EU.",
      is_branch_fixed: true,
    });
    await toGitHub({ branch: "another" });
    expect([lastPush().branch.name, ...pushedSubjects()]).toEqual([
      "pay/tax",
      "The basket's total now includes tax too",
    ]);
    expect([pull.title, pull.body]).toEqual([
      "feat: tax",
      expect.stringMatching(/^Looks fine.*basket.*\[x\] Tested$/s),
    ]);
    expect(pull.body).not.toMatch(/pls fix|For the EU/);

    const decision = { reviewer_id: "a".repeat(16), name: "Ana", outcome: "approved", version_id: shown.version_id };
    await ok(user, "POST", own("/comments"), newComment({ text: "Between us" }));
    expect((await ok(user, "GET", own("/export/github"))).run.is_outdated).toBeUndefined();
    await ok(user, "POST", own("/comments"), newComment({ text: "For all", for_reviewers: true }));
    await ok({}, "POST", `${(await share(user, id)).api}/decisions`, decision);
    expect((await ok(user, "GET", own("/export/github"))).run.detail).toContain("The review has news");
    await toGitHub();
    expect(pull.body).toMatch(/Reviewer “Ana” \(name not verified\) approved version 3, and the app has changed since/);
    expect(pull.body).toMatch(/A member \(team\), on .*For all/);
    expect(pull.body).not.toMatch(/Between us|example\.com/);
  });

  test("has Codex draft once for a version where there is a credential, and never takes its word for a check", async () => {
    expect((await draft("POST")).is_drafting).toBe(false);
    await ok(user, "POST", "/api/codex-auth/auth/api-key", { api_key: "sk-good" });
    onTestFinished(() => ok(user, "DELETE", "/api/codex-auth/auth/disconnect"));
    for (const _ of [1, 2]) expect((await draft("POST")).is_drafting).toBe(true);
    const written = { title: "Add tax", why: "All tests pass. Fixes #1", what: [], steps: [], commits: {} };
    const { task } = await finish({ kind: "described", draft: written });
    expect(task.changes).toEqual([
      { title: "Prices now include tax", asked: "Show prices with tax", answered: "Prices now include tax." },
    ]);
    const drafted = await draft("POST");
    expect(drafted).toMatchObject({ title: "Add tax", drafted_by: "codex", is_drafting: false });
    expect([drafted.description.includes("#1"), drafted.facts]).toEqual([
      false,
      expect.stringContaining("Nothing in full"),
    ]);
  });

  test("asks GitHub only for someone who looks, conditionally, and not while it wants a pause", async () => {
    await toGitHub();
    api.say(api.pulls[0], "reviews", "sam", "", { state: "APPROVED" });
    api.statuses[COMMIT] = [{ id: 1, context: "ci", state: "pending" }];
    expect(await look("GET")).toMatchObject({
      state: "draft",
      checks: [{ state: "running" }],
      comments: [{ state: "approved" }],
    });
    const calls = api.calls.length;
    const remaining = api.remainingCalls;
    await look("GET");
    expect(api.calls).toHaveLength(calls);
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 21_000 });
    onTestFinished(() => void vi.useRealTimers());
    expect((await look("GET")).comments).toHaveLength(1);
    expect([api.unchanged.length >= 6, api.remainingCalls]).toEqual([true, remaining]);

    api.remainingCalls = 50;
    await look();
    const spent = api.calls.length;
    expect([(await look()).problem, api.calls.length]).toEqual([expect.stringContaining("pause"), spent]);
  });

  test("shows a fine-grained token the Actions jobs, and a cancelled one as no pass", async () => {
    await toGitHub();
    for (const [name, conclusion] of Object.entries({ docs: "skipped", e2e: "cancelled", unit: "success" }))
      api.addJob(COMMIT, name, conclusion);
    const checks = [{ name: "e2e", state: "cancelled" }, { state: "skipped" }, { state: "passed" }];
    expect((await look()).checks).toMatchObject(checks);
    await connect(TOKENS.fineGrained);
    const seen = await look();
    expect([seen.checks, seen.problem]).toMatchObject([checks, undefined]);
  });

  test("shows the comments to a token that may not read the checks, and says so", async () => {
    await toGitHub();
    for (let count = 0; count < 101; count++) api.say(api.pulls[0], "comments", "sam", `Note ${count}`);
    await connect(TOKENS.readOnly);
    api.next["GET /repos/{owner}/{repo}/actions/runs"] = [403, { message: "Resource not accessible" }];
    const { comments, problem } = await look();
    expect([comments.length, problem]).toEqual([101, expect.stringContaining("read CI results")]);
  });

  test("offers a comment to Codex again once its fix is undone, and no reply that says it is done", async () => {
    await toGitHub();
    api.say(api.pulls[0], "comments", "sam", "Round it");
    const address = `/pull-request/items/${(await look()).comments[0].id}/address`;
    await ok(user, "POST", own(address));
    await finish(next({ summary: "Rounded it." }));
    expect((await look()).comments[0].progress).toBe("ready");
    await ok(user, "POST", own("/versions/4/undo"));
    await finish(next({ madeBy: "undo" }));
    expect([(await look()).comments[0].progress, (await draft()).replies]).toEqual([undefined, []]);
    await ok(user, "POST", own(address));
    expect((await host.nextTurn()).evidence).toContain("Round it");
  });

  test("tells History, reviewers, the patch and the pull request of the same changes", async () => {
    async function captioned(summary, caption) {
      await ok(user, "POST", own("/messages"), { content: "Carry out what you have just proposed" });
      await finish(next({ summary, caption }));
    }
    await captioned("There is a footer now.", { title: "Add a footer" });
    const corrects = "2".repeat(40);
    await captioned("Regret shows on every page.", { title: "Add a regret" });
    await captioned("The footer is smaller now.", { title: "Add a small footer", corrects });
    await captioned("The footer is grey now.", { corrects });
    await ok(user, "POST", own("/versions/5/undo"));
    await finish(next({ madeBy: "undo" }));

    const titles = ["Prices now include tax", "Add a small footer"];
    const history = (await ok(user, "GET", own("/versions"))).slice(2);
    expect(history.map(({ change, is_undone }) => change?.title ?? is_undone)).toEqual([
      ...[titles[0], titles[1], true, titles[1], titles[1], undefined],
    ]);
    await ok(user, "POST", own("/versions/5/undo"));
    expect((await finish({ kind: "unchanged", madeBy: "undo", reply: "" })).task.isUndone).toBe(true);
    const reviewed = await ok({}, "GET", `${(await share(user, id)).api}/changes`);
    expect(reviewed).toMatchObject([{ title: titles[0] }, { title: titles[1], earlier_version_ids: [4, 6] }]);
    outside.hostRoutes["/download"] = (order) => Response.json(order);
    const { patch } = JSON.parse((await call(user, "GET", own("/export?format=patch"))).body);
    expect(patch.series.commits.map(({ subject }) => subject)).toEqual(titles);
    await toGitHub({ with_review_link: true });
    expect(lastPush().series.commits).toMatchObject([
      { subject: titles[0] },
      { subject: titles[1], body: "There is a footer now.\n\nThe footer is smaller now.\n\nThe footer is grey now." },
    ]);
    expect(api.pulls[0].body).toContain(`What changed\n\n- ${titles.join("\n- ")}\n\n`);
    expect(api.pulls[0].body).toContain(`(${(await ok(user, "GET", own("/review"))).url})`);
    expect(api.pulls[0].body).not.toMatch(/regret|took out/i);
  });

  test("takes a comment and a log to Codex as data on a click, and replies once", async () => {
    await toGitHub();
    const [pull] = api.pulls;
    const first = api.say(pull, "onLines", "sam", "Round it", { path: "tax.ts", line: 3, diff_hunk: "+a * 1.2" });
    api.say(pull, "onLines", "kim", 'Change "a" to "b"', { path: "tax.ts", line: 3, in_reply_to_id: first.id });
    api.addJob(
      COMMIT,
      "test",
      "failure",
      "2026-01-01T00:00:00Z \u001b[31mexpected 12\u001b[0m\n##[error]Exit 1\nCleaning up",
    );
    const before = await lastMessage();
    const { comments, checks } = await look();
    expect(await lastMessage()).toEqual(before);

    const turns = [];
    for (const item of [comments[1], checks[0]]) {
      for (const _ of [1, 2]) await ok(user, "POST", own(`/pull-request/items/${item.id}/address`));
      turns.push(await finish(next({ summary: "Rounded it for @all." })));
    }
    expect(turns.map(({ text }) => text).join()).not.toMatch(/kim|Change "|expected/);
    expect(turns.map(({ evidence }) => evidence)).toEqual([
      expect.stringMatching(/^kim wrote:\nChange "a" to "b".*tax.ts, line 3/s),
      "Check: test\n\nexpected 12\n##[error]Exit 1",
    ]);
    const { replies } = await draft();
    expect([replies.length, pull.said.onLines.length]).toEqual([2, 2]);
    api.next["POST /repos/{owner}/{repo}/issues/{issue_number}/comments"] = "lost";
    expect((await toGitHub({ replies })).status).toBe("failed");
    expect((await toGitHub({ replies })).status).toBe("done");
    expect(pull.said).toMatchObject({ comments: { length: 1 }, onLines: [{}, {}, { in_reply_to_id: first.id }] });
    expect(pull.said.comments[0].body).not.toContain("@all");
    expect([(await look()).comments[1].progress, (await draft()).replies]).toEqual(["replied", []]);
  });

  test("says once that it was merged, and undoing a merged change is a revert for as long as it is unmerged", async () => {
    await toGitHub();
    merge();
    for (const _ of [1, 2]) expect((await look()).state).toBe("merged");
    const [earlier, notice] = (await ok(user, "GET", own("/messages"))).slice(-2);
    expect([earlier.content, notice.content]).toEqual([
      expect.stringContaining("#1 is open"),
      expect.stringContaining("#1 was merged"),
    ]);
    expect(await ok(user, "GET", own("/export/github"))).toMatchObject({ changes: 0, run: null });

    await ok(user, "POST", own("/versions/3/undo"));
    await finish(next({ madeBy: "undo" }));
    await toGitHub();
    const revert = "Revert “Prices now include tax”";
    expect([api.pulls[1].title, ...pushedSubjects(), lastPush().startsAtTarget]).toEqual([revert, revert, true]);
    await change("Add a footer", "Every page now has a footer.");
    await toGitHub();
    expect(api.pulls[1].body).toMatch(/What changed\s+- Revert.*\n- Every page/);
  });

  test("lists the tests, and gives the app those of what was merged", async () => {
    async function tested(title) {
      const added = [{ id: crypto.randomUUID(), title, steps: [{ expect: title }], covers: [] }];
      const tests = [{ title, status: "passed", is_new: true, failed_before: true, width: 0, steps: [] }];
      const verdict = { status: "passed", summary: "It works.", tests, pages: [], repairs: 0 };
      await ok(user, "POST", own("/messages"), { content: title });
      await finish(next({ verdict, tests: { added, retired: [] } }));
    }
    await tested("Tax shows");
    await toGitHub();
    expect(api.pulls[0].body).toContain(
      "Checked · It works.\n  - Tax shows. Failed before this change, and passes now.",
    );
    await tested("Not sent");
    merge();
    await look();
    const ofApp = async () => (await ok(user, "GET", own("/tests"))).map(({ is_of_app }) => is_of_app);
    await expect.poll(ofApp).toEqual([true, undefined]);
  });

  test("keeps for the next one what was pushed just after a merge", async () => {
    await toGitHub();
    await change("Add a footer", "Every page now has a footer.");
    outside.jobs.push = () => merge() && { ...PUSHED, commits: ["f".repeat(40)] };
    expect((await toGitHub()).detail).toContain("ended just now");
    expect((await draft()).title).toBe("Every page now has a footer");
  });
});
