import { env } from "cloudflare:workers";
import { expect, test } from "vitest";
import { DEFAULT_PROJECT_SETTINGS } from "../../worker/protocol/host/launch.ts";
import { splitSessionId } from "../../worker/protocol/host/split-session-id.ts";
import { blobRef, checkpoint } from "../support/host-answers.ts";
import { call, ok } from "./support/client.ts";
import { hostedSession } from "./support/session.ts";
import { importedApp, SHOP } from "./support/team.ts";

const FORMAT_2_STEPS = 14;
const BLOG = { kind: "git", url: "https://git.test/team/blog.git" };

/** The starter was changed, the blog imported and changed, the team's shop imported and changed, and the blog restored. */
const VERSIONS = [
  { project: 1, made_by: null },
  { project: 1, made_by: "codex" },
  { project: 3, made_by: "import", origin: { source: BLOG } },
  { project: 3, made_by: "codex" },
  { project: 5, made_by: "import", origin: { source: { kind: "git", url: SHOP } } },
  { project: 5, made_by: "codex" },
  { project: 3, made_by: "restore", origin: { target: 4 } },
];

async function storedSession(versions) {
  const app = await importedApp();
  const editor = await app.join("editor");
  const { id: ownerId } = await ok(app.owner, "GET", "/api/auth/me");
  const id = crypto.randomUUID();
  const label = `site-${id.replaceAll("-", "")}`;
  const indexId = crypto.randomUUID();
  await env.DB.batch([
    env.DB.prepare("INSERT INTO sessions VALUES (?, ?, 'Ideas', NULL, NULL, 1, 1, ?)").bind(id, ownerId, app.appId),
    env.DB.prepare("INSERT INTO sites (label, session_id, index_id) VALUES (?, ?, ?)").bind(label, id, indexId),
  ]);
  const checkpoints = versions.map((_, at) => checkpoint(`${at + 1}`));
  const data = { project: 5, commit: "6".repeat(40), file: blobRef(), digest: "0".repeat(64), deleted: [] };
  for (const blob of [data.file, ...checkpoints.map(({ bundle }) => bundle)])
    await env.CHECKPOINTS.put(`sessions/${id}/${blob.id}/0`, blob.id);

  const message = (id, role, extras) => ({ id, role, created_at: 1, content: id, extras: JSON.stringify(extras) });
  const comment = { id: "c", name: "Ana", text: "Nice", page_path: "/", version_id: 6, resolved: false };
  const tables = {
    messages: versions
      .flatMap((_, at) => [
        message(`request ${at + 1}`, "user", {}),
        message(`reply ${at + 1}`, "assistant", {
          result: { kind: "changed", version_id: at + 1, message_id: `request ${at + 1}` },
        }),
      ])
      .slice(2),
    versions: versions.map(({ origin = {}, ...version }, at) => ({
      ...version,
      created_at: 1,
      title: `Title ${at + 1}`,
      files: "[]",
      set_aside: 0,
      checkpoint: JSON.stringify(checkpoints[at]),
      origin: JSON.stringify(origin),
    })),
    comments: [{ id: "c", comment: JSON.stringify({ ...comment, created_at: new Date().toISOString() }) }],
  };
  const values = Object.entries({
    app: { id: app.appId, project: 5 },
    "app-data": [data],
    "project-settings-1": { ...DEFAULT_PROJECT_SETTINGS, start_command: "node starter" },
    "project-settings-3": { ...DEFAULT_PROJECT_SETTINGS, start_command: "node blog" },
    "export-destination-5": { url: "https://git.test/team/shop/pull/7" },
    publication: { label, versionId: 6, indexId, expiresAt: null },
    "publication-label": label,
  });
  await env.SESSIONS.getByName(id).restore(
    { id, template: "react-starter" },
    { steps: FORMAT_2_STEPS, tables, values },
  );
  const read = (id, path = "") => ok(app.owner, "GET", `/api/sessions/${id}${path}`);
  async function open(id) {
    await ok(app.owner, "POST", `/api/dev-servers/start/${id}`);
    const session = await hostedSession(app.owner, id);
    return { ...session, opened: await session.host.next("open") };
  }
  return { ...app, editor, id, label, data, read, open };
}

const commitsOf = ({ checkpoints }) => checkpoints.map(({ commit }) => Number(commit[0]));

test("each project gets a session with its own chat, versions and settings, and the current one keeps the address", async () => {
  const { id, owner, editor, appId, read } = await storedSession(VERSIONS);
  const starter = splitSessionId(id, 1);
  const shop = splitSessionId(id, 5);
  for (const [session, versions] of [
    [starter, [1, 2]],
    [id, [3, 4, 7]],
    [shop, [5, 6]],
  ]) {
    expect((await read(session, "/versions")).map(({ id }) => id)).toEqual(versions);
    expect((await read(session, "/messages")).map(({ content }) => content)).toEqual([
      ...versions.filter((id) => id > 1).flatMap((id) => [`request ${id}`, `reply ${id}`]),
      expect.stringContaining("several projects"),
    ]);
  }
  const settingsOf = (id) => ok(owner, "GET", `/api/projects/settings/${id}`);
  expect(await Promise.all([starter, id, shop].map(settingsOf))).toMatchObject([
    { source: null, start_command: "node starter" },
    { source: BLOG, start_command: "node blog" },
    { source: { url: SHOP }, start_command: null },
  ]);
  expect([(await read(starter)).app_id, (await read(shop)).app_id]).toEqual([null, appId]);
  const seen = (await ok(editor, "GET", "/api/sessions")).map(({ id }) => id);
  expect([starter, id, shop].map((id) => seen.includes(id))).toEqual([false, true, true]);
});

test("comments, data, the pull request and the publication go with their project, and outlast the first session", async () => {
  const { id, owner, label, data, read, open } = await storedSession(VERSIONS);
  const shop = splitSessionId(id, 5);
  const stateOf = (id) => Promise.all(["/comments", "/export/github", "/publication"].map((path) => read(id, path)));
  expect(await stateOf(id)).toMatchObject([[], { url: null }, { status: "none" }]);
  await ok(owner, "DELETE", `/api/sessions/${id}`);
  expect(await stateOf(shop)).toMatchObject([
    [{ text: "Nice" }],
    { url: expect.stringContaining("/pull/7") },
    { status: "published", url: expect.stringContaining(label), version_id: 6 },
  ]);
  expect(await env.DB.prepare("SELECT session_id FROM sites WHERE label = ?").bind(label).first("session_id")).toBe(
    shop,
  );
  const { host, opened } = await open(shop);
  expect([commitsOf(opened), opened.data.file]).toEqual([[5, 6], data.file]);
  expect((await call(host, "GET", `/api/host/blobs/${data.file.id}/0`)).body).toBe(data.file.id);
});

test("a version that came back from another project keeps the commits that it builds on, and cannot be undone", async () => {
  const { id, owner, read, open } = await storedSession(VERSIONS);
  expect(commitsOf((await open(id)).opened)).toEqual([3, 4, 1, 2, 5, 6, 7]);
  expect((await call(owner, "POST", `/api/sessions/${id}/versions/7/undo`)).status).toBe(409);
  const fork = await ok(owner, "POST", `/api/sessions/${id}/versions/7/fork`);
  expect((await read(fork.id, "/versions")).map(({ id }) => id)).toEqual([3, 4, 7]);
  const { host, opened } = await open(fork.id);
  for (const { bundle } of opened.checkpoints)
    expect((await call(host, "GET", `/api/host/blobs/${bundle.id}/0`)).body).toBe(bundle.id);
});

test("an undo that went back to a project keeps that project's changes", async () => {
  const { id, appId, read } = await storedSession([
    ...VERSIONS,
    { project: 5, made_by: "undo", origin: { target: 7 } },
  ]);
  expect([await read(id), await read(id, "/export/github")]).toMatchObject([{ app_id: appId }, { changes: 1 }]);
  expect(await read(splitSessionId(id, 3), "/export/github")).toMatchObject({ changes: 1, source: BLOG });
});
