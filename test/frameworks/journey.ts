import { randomUUID } from "node:crypto";
import { globSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect } from "vitest";
import { apiClient, PASSWORD } from "../support/api-user.ts";
import { zipOf } from "../support/archives.ts";
import { launchBrowser, newVisitor, workspaceOf } from "../support/browser.ts";
import { startGitServer } from "../support/git-server.ts";
import { OWN_INDEXES, startProduct } from "../support/product.ts";

/** Bounds a hang. A first install of a large framework takes minutes on a busy machine. */
export const JOURNEY_TIMEOUT_MS = 10 * 60_000;

const NEW_WORDS = "Reshaped for the matrix";
const INSTALL_FILES = /(^|\/)(package(-lock)?\.json|pnpm-(lock|workspace)\.yaml|yarn\.lock|\.yarnrc\.yml)$/;

/** One product with isolation on, a git server, and one signed-in person in a browser. */
export async function startStage(settings = {}) {
  const git = await startGitServer();
  const product = await startProduct({
    SANDBOX: "on",
    GIT_ALLOW: `127.0.0.1:${git.port}`,
    ...OWN_INDEXES,
    ...settings,
  });
  const browser = await launchBrowser();
  const page = await newVisitor(browser, product);
  await page.goto("/");
  const token = await page.evaluate(
    async (account) => {
      const request = {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: JSON.stringify(account),
      };
      const { access_token } = await (await fetch("/api/auth/register", request)).json();
      localStorage.setItem("auth_token", access_token);
      return access_token;
    },
    { email: `${randomUUID()}@example.com`, password: PASSWORD, user_type: "demo" },
  );
  return {
    git,
    product,
    page,
    user: apiClient(product, token),
    async close() {
      await browser.close();
      await product.dispose();
      await git.close();
    },
  };
}

async function sourceOf({ git }, kind, files) {
  if (kind.from === "zip") return zipOf(files);
  const name = `company/${randomUUID()}`;
  await git.commit(name, files);
  return { git_url: `${git.url}/${name}` };
}

async function expectPictures(workspace) {
  const widths = () => workspace.preview.locator("img").evaluateAll((all) => all.map((image) => image.naturalWidth));
  await expect.poll(async () => (await widths()).length > 0 && !(await widths()).includes(0)).toBe(true);
}

/** Follows a link, reloads the preview there, and comes back. */
async function reloadDeepRoute(workspace, { link, path, text }) {
  const { page, preview } = workspace;
  const start = (await workspace.previewFrame()).url();
  await preview.getByRole("link", { name: link }).click();
  await page.getByTitle(path, { exact: true }).waitFor();
  const before = await workspace.previewFrame();
  await page.getByRole("button", { name: "Reload preview" }).click();
  await expect.poll(() => before.isDetached()).toBe(true);
  await preview.getByText(text).waitFor();
  await expectPictures(workspace);
  const frame = await workspace.previewFrame();
  expect(new URL(frame.url()).pathname).toBe(path);
  await frame.goto(start);
}

/** Types a direct edit, and expects it in the preview and alone in a version that passed the check. */
export async function editText({ workspace, session }, { text, file }, newText = NEW_WORDS) {
  const request = `Change "${text}" to "${newText}"`;
  const sent = async () => (await session.messages()).find(({ content }) => content === request);
  // A server-rendered page shows before its scripts have come, and hears of no edit until then.
  await (await workspace.previewFrame()).waitForLoadState("networkidle");
  await workspace.send(request);
  await expect.poll(sent).toBeDefined();
  const { result, content } = await session.replyTo(await sent());
  expect(result, content).toMatchObject({ kind: "changed", files: [file] });
  expect(result.verdict.status, result.verdict.note).toBe("passed");
  expect(result.verdict.note ?? undefined).toBeUndefined();
  await workspace.preview.getByText(newText).first().waitFor();
  expect((await session.versions()).at(-1).files).toEqual([file]);
}

/** Import, see the page, edit, see the edit. `row` is filled in as far as the journey gets. */
export async function journey(stage, kind, row = {}) {
  const { page, product, user } = stage;
  const files = await kind.files();
  const source = await sourceOf(stage, kind, files);
  const session = await user.starterSession();
  const workspace = workspaceOf(page);
  const live = page.getByRole("region", { name: "Preview" }).getByText("Live", { exact: true });
  const folder = product.workspace(session.id);
  try {
    if (kind.settings) await session.configure(kind.settings);
    await page.goto(`/chat/${session.id}`);
    const startedAt = Date.now();
    await user.call("POST", `/projects/import/${session.id}`, source);
    const status = async () => (await session.status()).status;
    await expect.poll(status, { timeout: JOURNEY_TIMEOUT_MS - 60_000, interval: 250 }).not.toBe("starting");
    expect(await session.status()).toMatchObject({ status: "running", error: null });
    await workspace.preview.getByText(kind.edit.text).first().waitFor();
    await live.waitFor();
    row.seconds = Math.round((Date.now() - startedAt) / 1000);

    const analysis = await user.call("POST", `/projects/analyze/${session.id}`);
    expect(analysis).toMatchObject(kind.detected);
    if (kind.package) {
      const own = join(folder, analysis.root, "node_modules");
      const shared = join(
        product.dataDir,
        "host/packages",
        (await user.call("GET", `/sessions/${session.id}`)).app_id,
        "*/layers/*",
      );
      // pnpm links a workspace's packages to the root, and such a link resolves only inside the sandbox.
      const places = [own, shared, join(shared, ".pnpm/*/node_modules")];
      const [manifest] = globSync(places.map((place) => join(place, kind.package, "package.json")));
      row.version = `${kind.package} ${JSON.parse(await readFile(manifest, "utf8")).version}`;
    }
    if (kind.deepRoute) await reloadDeepRoute(workspace, kind.deepRoute);

    const scene = { ...stage, workspace, session, folder, files };
    await editText(scene, kind.edit);
    await kind.more?.(scene);
    await live.waitFor();
    for (const path of Object.keys(files).filter((name) => INSTALL_FILES.test(name)))
      expect(await readFile(join(folder, kind.wrapper ? path.slice(kind.wrapper.length + 1) : path), "utf8")).toBe(
        String(files[path]),
      );
  } catch (error) {
    const shown = await workspace.preview.locator("body").innerText({ timeout: 1_000 }).catch(String);
    console.log(
      `${kind.name}, the end of the log:\n${(await session.logs()).slice(-5_000)}\nThe preview:\n${shown.slice(0, 1_000)}`,
    );
    throw error;
  } finally {
    await page.goto("about:blank");
    await user.call("DELETE", `/sessions/${session.id}`);
  }
}
