import { expect, test, vi } from "vitest";
import { audit } from "../../worker/db/audit-log.ts";
import { hasReachedCap } from "../../worker/db/token-usage.ts";
import { DAY_MS } from "../../worker/lib/time.ts";
import { call, ok, register } from "./support/client.ts";
import { outside } from "./support/outside.ts";
import { changed } from "./support/scripted-host.ts";
import { builtSite } from "./support/sites.ts";
import { importedApp } from "./support/team.ts";

test("owners see who did what, once and only if it happened, and no secret's value", async () => {
  const { session, owner, path, join, setRole } = await importedApp({ owner: await register() });
  const own = `/api/sessions/${session.id}`;
  const editor = await join("viewer");
  await setRole(editor, "editor");
  for (const _ of [1, 2]) await ok(editor, "POST", `${own}/review`);
  outside.hostRoutes["/download"] = () => new Response("zip");
  await ok(editor, "GET", `${own}/export`);
  outside.jobs.build = () => builtSite(session.id, { "index.html": "Home" });
  await ok(editor, "POST", `${own}/versions/2/publish`);
  await call(editor, "PUT", `/api/projects/settings/${session.id}`, { env: "A=1" });
  await session.configure({ env: "TOKEN=dummy-secret\nKEPT=1", start_command: "TOKEN=dummy-secret npm start" });
  await session.configure({ env: "TOKEN=dummy-secret-2\nKEPT=1", start_command: null, check_command: null });
  await ok(owner, "PUT", path, { api_key: "sk-good-dummy-secret", name: "shop" });
  await setRole(editor, null);
  await ok(editor, "DELETE", "/api/auth/me");

  const events = (await ok(owner, "GET", `${path}/activity`)).toReversed();
  const who = { [owner.email]: "Owner", [editor.email]: "Editor" };
  expect(events.map(({ email, text }) => `${who[email]} ${text}`)).toEqual([
    "Owner made an invitation link for viewers",
    "Editor joined by invitation, as a viewer",
    `Owner made ${editor.email} an editor`,
    "Editor made a review link",
    "Editor downloaded a zip",
    "Editor published version 2",
    "Owner set the start command, the variable TOKEN and the variable KEPT",
    "Owner removed the start command; changed the variable TOKEN",
    "Owner set the team's API key",
    `Owner removed ${editor.email}`,
  ]);
  expect([events[3].session_title, JSON.stringify(events).includes("secret")]).toEqual([expect.any(String), false]);
});

test("the log is read in pages, newest first", async () => {
  const { owner, path, appId } = await importedApp();
  await Promise.all(Array.from({ length: 53 }, (_, at) => audit({ appId }, "", "setting", `${at}`)));
  const first = await ok(owner, "GET", `${path}/activity`);
  const rest = await ok(owner, "GET", `${path}/activity?before=${first.at(-1).id}`);
  expect([first.length, first[0].id, rest.map(({ id }) => id)]).toEqual([50, 53, [3, 2, 1]]);
});

test("a turn that meets the cap is kept and names the owners, and usage is counted for each member", async () => {
  const { session, owner, path, join, appId } = await importedApp({ owner: await register() });
  const editor = await join("editor");
  await ok(owner, "PUT", path, { api_key: "sk-good", monthly_token_cap: 1_000 });
  const used = (output_tokens) => ({ input_tokens: 5_100, cached_tokens: 5_000, output_tokens });
  async function turnOf(user) {
    await ok(user, "POST", `/api/sessions/${session.id}/messages`, { content: "Go" });
    const turn = await session.host.nextTurn();
    return [turn, await session.host.modelAccess(turn)];
  }
  async function end(turn, outcome, tokens) {
    session.host.endTurn(turn, outcome, { modelAnswered: !!tokens, usage: tokens && { effort: "quick", ...tokens } });
    return session.reply();
  }
  const usage = async () =>
    (await ok(owner, "GET", `${path}/usage`)).map((row) => [row.name, row.turns, row.tokens, row.app_key_tokens]);
  await end((await turnOf(editor))[0], changed(), used(500));
  await end((await turnOf(editor))[0], { kind: "failed", reason: "model_unavailable" });
  await expect.poll(usage).toEqual([[editor.email, 1, 600, 600]]);

  const [turn] = await turnOf(editor);
  for (const _ of [1, 2]) expect((await session.host.modelAccess(turn, undefined, used(299))).granted).toBe(true);
  const { reason, detail } = await session.host.modelAccess(turn, undefined, used(300));
  const reply = await end(turn, { kind: "failed", reason, detail }, used(300));
  expect(reply).toMatchObject({
    content: expect.stringMatching(`cap.*kept[^]*${owner.email}`),
    result: { kind: "kept" },
  });

  await ok(owner, "POST", "/api/codex-auth/auth/api-key", { api_key: "sk-good-own" });
  const [ownTurn, access] = await turnOf(owner);
  await end(ownTurn, changed(), used(9_900));
  expect(access.payer).toBe("api_key");
  await expect.poll(usage).toEqual([
    [owner.email, 1, 10_000, 0],
    [editor.email, 2, 1_000, 1_000],
  ]);

  await ok(owner, "PUT", path, { monthly_token_cap: 1_001 });
  await ok(editor, "POST", `/api/sessions/${session.id}/turns/${turn.id}/retry`);
  expect((await session.host.modelAccess(await session.host.nextTurn())).payer).toBe("app_key");
  await ok(owner, "PUT", path, { monthly_token_cap: 1 });
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 32 * DAY_MS });
  expect(await hasReachedCap(appId)).toBe(false);
});
