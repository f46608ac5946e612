// @module-tag slow
import { once } from "node:events";
import { get } from "node:http";
import { afterAll, expect, test } from "vitest";
import { findBrowser } from "../../sandbox-host/check/browser/find-browser.ts";
import { DESK_APP, DESK_PASSWORDS } from "../support/desk-app.ts";
import { run, say, toolOutputIn, useTool } from "../support/model-service.ts";
import { startInProcessHost } from "./in-process.ts";
import { sharedView, stepOn } from "./views.ts";

const { model, sessionOf, close } = await startInProcessHost();
const browserPath = await findBrowser();
afterAll(close);

function testUser(name, user, password = DESK_PASSWORDS[user]) {
  const fill = (label, value) => stepOn(label, { action: "fill", value, target: { tag: "input" } });
  const steps = {
    path: "/login",
    lead: [],
    password,
    steps: [fill("User", user), fill("Password", password), stepOn("Continue")],
  };
  return { id: name, name, steps, cookie: "", storage: sharedView().storage, path: "/" };
}
const greetWith = (word) => run(`sed -i 's/return "[A-Za-z]*, "/return "${word}, "/' server.js`);
const outputs = () => model.calls.slice(1).map(toolOutputIn);

test("Codex looks as each test user by name, never sees a password, and the check follows it after a restart", async () => {
  const session = await sessionOf(DESK_APP, { browserPath });
  session.testUsers = [testUser("Admin", "ada"), testUser("Member", "max")];
  model.script(
    greetWith("Welcome"),
    useTool("look", { as: "member" }),
    useTool("click", { element: "Abmelden" }),
    useTool("look", { as: "Member", path: "/" }),
    useTool("look", { as: "Signed out", path: "/" }),
    useTool("look", { as: "Boss" }),
    useTool("server_log"),
    say("Done."),
  );
  const { verdict } = await session.ask("Welcome them");
  expect(outputs().slice(1)).toEqual(
    [
      /Welcome, max/,
      /Password/,
      /Welcome, max/,
      /asks to sign in/,
      /look as: Admin, Member, Signed out/,
      /Signing in with \[hidden\]/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
  expect(verdict.status).toBe("passed");
  expect(model.calls.at(-1).text).toContain("test users");
  expect(JSON.stringify([model.calls.at(-1).text, session.events])).not.toMatch(/dummy-\w+-pw/);
});

test("each person gets a sign-in of their own, and a wrong password is not called signed in", async () => {
  const session = await sessionOf(DESK_APP, { browserPath });
  session.testUsers = [testUser("Admin", "ada"), testUser("Old", "max", "dummy-wrong-pw")];
  const signIn = (userId, runId?) => session.workspace.signIns.signIn({ userId, runId });
  const [one, other] = [await signIn("Admin"), await signIn("Admin")];
  expect([one.hasFailed, one.signedIn.cookie === other.signedIn.cookie]).toEqual([false, false]);
  expect((await signIn("Admin", one.runId)).signedIn).toBeUndefined();
  const { logs } = session.workspace.app.server;
  logs.add(`The app prints ${DESK_PASSWORDS.ada}`);
  expect(logs.lines.at(-1)).toBe("The app prints [hidden]");
  expect(await signIn("Old")).toMatchObject({ hasFailed: true, signedIn: undefined });
});

test("a sign-in that only the preview's memory holds is checked there, and a sign-in page is never saved as one", async () => {
  const files = {
    "web/package.json": DESK_APP["package.json"],
    "web/server.js": DESK_APP["server.js"].replace(
      "</form>');\n})",
      `</form><script src="http://localhost:4100/"></script>');\n})`,
    ),
    "assets/server.js": `require("http").createServer((_, out) => out.end(require("fs").readFileSync("page.js"))).listen(4100);`,
    "assets/page.js": 'document.title = "Desk";\n',
  };
  const processes = [{ name: "assets", folder: "assets", command: "node server.js", listens: true }];
  const session = await sessionOf(files, {
    browserPath,
    project: { root: "web", recipe: { services: [], setup: [], processes } },
  });
  const { app, preview, signIns } = session.workspace;
  const [answer] = await once(get({ socketPath: app.server.app.socketPath, path: "/provider" }), "response");
  const view = { ...sharedView(), labels: ["Abmelden"] };
  preview.views.add(view, answer.resume().headers["set-cookie"][0].split(";")[0]);

  model.script(run(`echo 'null.x' >> assets/page.js`), say("Done."), say("No idea."));
  expect(await session.ask("Break it", { viewId: view.id })).toMatchObject({ kind: "set_aside" });
  expect(await signIns.capture({ visitor: "", viewId: view.id })).toMatchObject({
    cookie: expect.stringContaining("sid="),
  });

  const login = sharedView({ path: "/login" });
  preview.views.add(login, "sid=unknown");
  await expect(signIns.capture({ visitor: "", viewId: login.id })).rejects.toThrow("not signed in");
});
