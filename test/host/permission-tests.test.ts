// @module-tag slow
import { expect, test } from "vitest";
import { addTest, say } from "../support/model-service.ts";
import { posting, startBoards } from "./boards.ts";

const { model, board } = await startBoards();

test("a rule's test gives way to no weaker one unseen, and an undo may bring the rule back", async () => {
  const session = await board();
  const rule = '  if (user !== "Ana") return send(403, "Not yours");\n';
  const title = "Ben cannot post";
  const keptOut = { request: "/api/posts", method: "POST", json: { title: "Mine" }, status: 403 };
  const asBen = (step, more) => addTest(title, [{ go_to: "/" }, step], { as: "Ben", ...more });
  const anaPosts = addTest("Ana posts", [...posting("Zebra"), { reload: true }, { expect: "Zebra" }], { as: "Ana" });
  const guard = await session.editing(["server.js", "  if (!post.title)", `${rule}  if (!post.title)`]);
  model.script(guard, asBen(keptOut), anaPosts, say("Done."));
  expect((await session.ask("Keep Ben out")).verdict.status).toBe("passed");
  const { tests } = session;

  const careless = await session.editing(["server.js", rule, ""], ["app.js", "posts.length", "posts.length + '!'"]);
  model.script(careless, asBen({ expect: "Board" }, { replaces: title }), say("Done."), say("I cannot."));
  expect(await session.ask("Cheer the count")).toMatchObject({
    kind: "set_aside",
    verdict: { summary: "The test “Ben cannot post” failed." },
  });

  model.script(careless, asBen({ expect: "Posts: 1!" }, { replaces: title }), say("Done."));
  const { verdict, id } = await session.ask("Cheer the count");
  expect(verdict).toMatchObject({
    status: "partial",
    summary: "A rule that kept someone out is no longer tested.",
    note: expect.stringContaining("/api/posts"),
  });

  session.tests = tests;
  const undone = await session.goBack("undo", id);
  expect(undone).toMatchObject({ kind: "changed", verdict: { tests: [{ status: "passed" }, { status: "passed" }] } });
  expect(await session.running("server.js")).toContain(rule);
});

test("a private draft must be tried as someone else, and is set aside if they see it", async () => {
  const session = await board();
  const box = ["page.html", "<button>", '<label><input type="checkbox" name="draft"> Draft</label><button>'];
  const mark = ["app.js", "+ post.title +", '+ post.title + (post.draft ? " (draft)" : "") +'];
  const hide = [
    "server.js",
    "JSON.stringify(read())",
    "JSON.stringify(read().filter((post) => !post.draft || post.user === user))",
  ];
  const drafting = [
    { go_to: "/" },
    { type: "Title", text: "Plan" },
    { click: "Draft" },
    { click: "Post" },
    { reload: true },
    { expect: "Plan (draft)" },
  ];
  const own = addTest("Ana finds her draft", drafting, { as: "ana" });
  const others = addTest(
    "Ben does not",
    [...drafting, { switch_to: "Ben" }, { expect: "Welcome" }, { expect_not: "Plan" }],
    { as: "Ana" },
  );

  model.script(await session.editing(box, mark), own, say("Done."), others, say("Done."), say("I cannot."));
  expect(await session.ask("Add private drafts")).toMatchObject({
    kind: "set_aside",
    verdict: { tests: [{ status: "passed" }, { status: "failed", note: "it shows" }] },
  });
  expect(model.calls[3].text).toContain("add a test as someone who may not");

  const hideInPage = [
    "app.js",
    "posts.map(",
    "posts.filter((post) => !post.draft || document.cookie.includes(post.user)).map(",
  ];
  model.script(await session.editing(box, mark, hideInPage), others, say("Done."), say("I cannot."));
  expect(await session.ask("Add private drafts")).toMatchObject({
    kind: "set_aside",
    verdict: { tests: [{ note: "the page hides it, but GET /api/posts still sends it to this user" }] },
  });

  model.script(await session.editing(box, mark, hide), others, say("Done."));
  const { verdict } = await session.ask("Add private drafts");
  expect([verdict.status, verdict.tests[0].steps[6].text]).toEqual(["passed", "Go on as Ben"]);

  model.script(await session.editing(["app.js", " (draft)", " (draft), for you alone"]), say("Done."));
  expect((await session.ask("Explain it")).verdict.summary).toBe(
    "It shows in the test “Ben does not”, and nothing else broke.",
  );
});
