// @module-tag slow

import { expect, test } from "vitest";
import { reworded } from "../../sandbox-host/check/tests/reword.ts";
import { addTest, say } from "../support/model-service.ts";
import { WAIT_TIMEOUT_MS } from "../support/timeouts.ts";
import { posting, startBoards } from "./boards.ts";

const { model, board, outputs } = await startBoards();

const SHOUT = ["server.js", "{ ...post, user }", "{ title: post.title.toUpperCase() + '!', user }"];
const SHOUTS = addTest("A post ends in a shout", [...posting("Zebra"), { reload: true }, { expect: "ZEBRA!" }]);

test("logic is green only with a test that fails before, which then guards it until it is replaced", async () => {
  const session = await board({ CHECK_PICTURES: true });
  model.script(
    await session.editing(SHOUT),
    addTest("Weak", [...posting("Zebra"), { reload: true }, { expect: "Board" }]),
    addTest("Unread", [...posting("Zebra"), { expect: "ZEBRA!" }]),
    say("Done."),
    SHOUTS,
    say("Posts shout now."),
  );
  const { verdict, pictures, summary } = await session.ask("Make posts shout");
  expect(outputs().slice(1, 3)).toEqual(
    [/hold without your change too/, /Not kept.*reload/].map((pattern) => expect.stringMatching(pattern)),
  );
  expect(model.calls[4].text).toContain("Add a test that expects what is new");
  expect([summary, verdict]).toMatchObject([
    "Posts shout now.",
    {
      status: "passed",
      summary: "A test shows that it works, and nothing else broke.",
      repairs: 0,
      tests: [
        { title: "Weak", status: "passed", failed_before: false },
        { title: "A post ends in a shout", status: "passed", failed_before: true },
      ],
    },
  ]);
  expect(verdict.tests[1].steps).toMatchObject(
    ["Open the home page", "Type “Zebra” in Title", "Click “Post”", "Reload the page", "“ZEBRA!” shows"].map(
      (text) => ({
        text,
        picture: expect.any(String),
      }),
    ),
  );
  expect(pictures).toMatchObject([{ before: expect.any(String), regions: [{}] }]);
  expect(await session.running("posts.json")).toBeUndefined();
  expect(session.events.find(({ type }) => type === "browser_view").image).toMatch(/^data:image\/webp/);

  const ask = await session.editing(["server.js", "'!'", "'?'"]);
  model.script(ask, say("Done."), say("I cannot."));
  expect(await session.ask("Tidy up")).toMatchObject({
    kind: "set_aside",
    verdict: {
      summary: "The test “A post ends in a shout” failed.",
      note: expect.stringContaining("“ZEBRA!” shows: it does not show"),
      tests: [{ steps: [{}, {}, {}, {}, { text: "Expected, but not so: “ZEBRA!” shows" }] }],
    },
  });

  const asks = [...posting("Zebra"), { reload: true }, { expect: "ZEBRA?" }];
  model.script(ask, addTest("A post asks", asks, { replaces: ["A post ends in a shout"] }), say("Done."));
  expect(await session.ask("Make them ask")).toMatchObject({
    verdict: {
      status: "passed",
      tests: [
        { is_new: true, replaces: ["A post ends in a shout"] },
        { title: "Weak", is_new: false, status: "passed", steps: [] },
      ],
    },
    notes: ["The earlier test “A post ends in a shout” no longer fits, and is replaced by “A post asks”."],
  });
  expect(session.tests.map(({ title }) => title)).toEqual(["Weak", "A post asks"]);
});

test("with no test it is amber, and a recorded one makes it green, follows new words and blames nothing once stale", async () => {
  const session = await board();
  model.script(await session.editing(SHOUT), say("Done."));
  const { verdict, id } = await session.ask("Make posts shout");
  expect(verdict).toMatchObject({
    status: "partial",
    summary: "No test shows that it does what you asked.",
    remedy: "Try what you asked for on the home page.",
    try_at: "/",
  });
  expect(model.calls).toHaveLength(3);

  const record = (steps) =>
    session.workspace.recordTest({ title: "Posting", steps, visitor: "" }, AbortSignal.timeout(WAIT_TIMEOUT_MS));
  await expect(record([{ go_to: "/" }, { expect: "Zebra" }])).rejects.toThrow("It stopped at ““Zebra” shows”");
  const fresh = await record([...posting("Welcome"), { expect: "Welcome" }]);
  expect(fresh.steps.slice(-2)).toEqual([{ reload: true }, { expect: "Welcome (test)" }]);
  session.tests.push({ ...(await record([...posting("42"), { reload: true }, { expect: "42!" }])), version_id: id });
  expect((await session.goBack("check", id)).verdict.status).toBe("passed");

  model.script(await session.editing(["page.html", ">Post<", ">Send<"]), say("Done."));
  expect(await session.ask("Rename it")).toMatchObject({
    verdict: { status: "passed" },
    notes: ["The test “Posting” now uses the new words."],
  });
  expect(session.tests).toMatchObject([{ steps: expect.arrayContaining([{ click: "Send" }]) }]);

  session.tests[0].steps.push({ expect: "Long gone" });
  model.script(await session.editing(["style.css", "#222", "#223"]), say("Done."));
  expect((await session.ask("Darken it")).verdict).toMatchObject({
    status: "passed",
    tests: [{ status: "not_run", note: "it fails without this change too" }],
  });
});

test("an undo is kept though tests fail, and each of those is named", async () => {
  const session = await board();
  model.script(await session.editing(SHOUT), say("Done."));
  const { id } = await session.ask("Make posts shout");
  for (const title of ["1", "2"]) {
    const steps = [...posting(title), { reload: true }, { expect: `${title}!` }];
    session.tests.push(
      await session.workspace.recordTest({ title, steps, visitor: "" }, AbortSignal.timeout(WAIT_TIMEOUT_MS)),
    );
  }
  expect(await session.goBack("undo", id)).toMatchObject({
    kind: "changed",
    verdict: { status: "partial", tests: [{ status: "failed" }, { status: "failed" }] },
  });
});

test("a test follows a label that changes inside a string of markup", () => {
  const page = (label) => `<h2>New expense</h2>\n<button class="main">${label}</button>`;
  const steps = [{ expect: "New expense" }, { click: "Add expense" }];
  expect(reworded({ steps }, [[page("Add expense"), page("Submit claim")]]).steps).toEqual([
    { expect: "New expense" },
    { click: "Submit claim" },
  ]);
});

test("a test that cannot save beside an outside system is never blamed", async () => {
  const session = await board({ project: { allowed_hosts: ["api.example.com"] } });
  model.script(await session.editing(SHOUT), SHOUTS, say("Done."));
  expect(await session.ask("Make posts shout")).toMatchObject({
    kind: "changed",
    verdict: { status: "partial", remedy: "Try it yourself: A post ends in a shout.", tests: [{ status: "not_run" }] },
  });
  expect(await session.inTwin("posts.json")).toBeUndefined();
});

test("a failed check lists the tests that it did not get to", async () => {
  const session = await board();
  const mail = addTest("A post is mailed", [{ go_to: "/" }, { click: "Mail" }, { expect: "Sent" }]);
  model.script(await session.editing(SHOUT), mail, SHOUTS, say("Done."), say("I cannot."));
  expect((await session.ask("Make posts shout")).verdict.tests).toMatchObject([
    { status: "failed", steps: [{}, { text: "Could not be done: Click “Mail”" }] },
    { status: "not_run", note: "the check stopped at the first fault" },
  ]);
});
