import { isUtf8 } from "node:buffer";
import { hash } from "node:crypto";
import * as z from "zod";
import {
  type BuildRequest,
  type BuildResult,
  type FirstPage,
  MAX_SITE_FILES,
  NEEDS_SERVER,
  type SiteIndex,
} from "../../worker/protocol/api/sites.ts";
import { isReadForReferences } from "../../worker/protocol/common/site-references.ts";
import type { App } from "../app/app.ts";
import { PHASE_LIMITS_MS } from "../app/launch.ts";
import { ManagerRun } from "../app/packages/manager-run.ts";
import { LaunchFailure } from "../app/plan.ts";
import { staticBuildOf } from "../app/static-build.ts";
import type { Clone, ToolSandbox } from "../app/tool-sandbox.ts";
import { INSTALL_INPUTS } from "../app/toolchains/index.ts";
import type { PackRequest } from "../sandbox/inside/protocol.ts";
import { runCommand } from "../sandbox/sandbox.ts";
import { NODE, SCRIPTS } from "../sandbox/tools.ts";
import type { BlobStore } from "../source/blob-store.ts";
import { decodeFile } from "../source/page-encoding.ts";
import type { ProjectChecks } from "./checks/project-checks.ts";
import { referencedAmong } from "./plain-site.ts";
import { variablesIn } from "./site-variables.ts";

const MAX_OUTPUT_CHARS = 8_000;

const Listing = z.object({
  files: z.array(z.object({ path: z.string(), size: z.int().min(0) })),
  isTooLarge: z.boolean(),
});

type Deps = {
  app: App;
  trial: ToolSandbox;
  checks: Pick<ProjectChecks, "before">;
  blobs: BlobStore;
  openFirstPage(index: SiteIndex, bytes: Buffer, signal: AbortSignal): Promise<FirstPage>;
};

const failed = (error: string, lines?: string[]): BuildResult => ({
  status: "failed",
  error,
  output: lines?.join("\n").slice(-MAX_OUTPUT_CHARS).toWellFormed(),
});

/** A page that asks for /shop/assets/a.js, where the build holds assets/a.js, expects to live under /shop/. */
function baseOf(page: string, paths: Set<string>): string {
  for (const [, address = ""] of page.matchAll(/\b(?:src|href)=["']?\/([^\s"'?#>/][^\s"'?#>]*\.(?:js|css))/g)) {
    const names = address.split("/");
    const depth = names.findIndex((_, at) => paths.has(names.slice(at).join("/")));
    if (depth >= 0) return ["", ...names.slice(0, depth), ""].join("/");
  }
  return "/";
}

async function store(
  { commands, tree, plan, signal }: Clone,
  { blobs, openFirstPage }: Deps,
  order: Omit<PackRequest, "root">,
) {
  const { host, folders, variablesFor, logs } = commands.context;
  const command = [host.isolation.pathOf(NODE), `${host.isolation.pathOf(SCRIPTS)}/pack-site.mjs`];
  const input = JSON.stringify({ ...order, root: plan.app.root });
  const { stdout } = await runCommand(host.isolation, { command, cwd: folders.workspace }, { input, signal });
  const output = Buffer.from(stdout ?? []);
  const start = output.indexOf("\n") + 1;
  const listing = Listing.parse(JSON.parse(output.toString("utf8", 0, start)));
  const bytes = output.subarray(start);
  if (listing.isTooLarge)
    return failed(`The built app is over the limit of ${order.maxBytes / 1024 ** 2} MB and ${order.maxFiles} files.`);
  if (listing.files.length === 0) return failed("The build wrote no index.html.", logs.lines);

  const isBuilt = order.builtSince !== undefined;
  const files: SiteIndex["files"] = [];
  const texts = new Map<string, string>();
  let offset = 0;
  for (const { path, size } of listing.files) {
    const file = bytes.subarray(offset, offset + size);
    files.push({ path, offset, size, hash: hash("sha1", file), isUtf8: isUtf8(file), isPublic: true });
    if (isBuilt ? path === "index.html" : isReadForReferences(path))
      texts.set(path, decodeFile(path, file) ?? file.toString("latin1"));
    offset += size;
  }
  const paths = files.map(({ path }) => path);
  const pages = paths.filter((path) => /(?<!^(404|200))\.html$/.test(path));
  // The home page is also served in lower case, because the preview, like Windows and macOS, ignores its case.
  const home = files.find(({ path }) => /^index\.html?$/i.test(path));
  if (home && !paths.includes(home.path.toLowerCase())) files.push({ ...home, path: home.path.toLowerCase() });
  const content = await blobs.upload([bytes]);
  const index: SiteIndex = {
    content: content.id,
    base: isBuilt ? baseOf(texts.get("index.html") ?? "", new Set(paths)) : "/",
    isSinglePage: isBuilt && (pages.length <= 1 || !["next", "astro"].includes(plan.app.framework.id)),
    files,
  };
  const firstPage = await openFirstPage(index, bytes, signal);
  // A build holds only its own output. A plain site's folder may also hold private files, which stay unpublished.
  if (!isBuilt) {
    const referenced = (await referencedAmong(paths, texts)).union(new Set(firstPage.loaded));
    for (const file of files) file.isPublic = referenced.has(file.path);
  }
  return {
    status: "ready",
    content,
    bytes: bytes.length,
    firstPage: { ...firstPage, detail: firstPage.detail && logs.redact(firstPage.detail) },
    index: await blobs.upload([Buffer.from(JSON.stringify(index))]),
    variables: await variablesIn(bytes, { tree, folder: plan.app.root, given: variablesFor(plan.app.root) }),
  } satisfies BuildResult;
}

/** Builds a stored version and stores the files. It uses a clone, so neither the app nor a turn gets in its way. */
export async function buildSite(
  deps: Deps,
  { commit, maxBytes }: BuildRequest,
  closed: AbortSignal,
): Promise<BuildResult> {
  const { app, trial, checks } = deps;
  const { tree, plan } = await app.plan(commit);
  const files = app.filesAt(commit);
  const build = plan && (await staticBuildOf(files, tree, plan));
  if (!build) return { status: "needs_server", error: NEEDS_SERVER };
  await app.server.settled(closed);
  const [wanted, inUse] = await Promise.all(
    [commit, app.copy.tree].map((at) => app.filesAt(at).versionsOf(INSTALL_INPUTS)),
  );
  const hasPackages = app.server.state.status === "running" && wanted === inUse;

  async function inClone(clone: Clone): Promise<BuildResult> {
    const { commands, plan } = clone;
    const limits = { maxBytes, maxFiles: MAX_SITE_FILES };
    const command = build?.command;
    if (!command) return store(clone, deps, { ...limits, builtSince: undefined });
    const signal = AbortSignal.any([clone.signal, AbortSignal.timeout(PHASE_LIMITS_MS.building)]);
    const { logs, usesSharedModules } = commands.context;
    try {
      const { manager, installFolder, commands: planned } = plan;
      if (!hasPackages && !usesSharedModules && planned.install)
        await new ManagerRun(commands, files, manager, installFolder).run(
          { ...manager, command: planned.install },
          signal,
        );
      const builtSince = Date.now();
      const passed = await commands.forInstall.run(
        plan.app.root,
        () => ({ command, env: { NODE_ENV: "production" } }),
        signal,
      );
      return passed ? await store(clone, deps, { ...limits, builtSince }) : failed("The build failed.", logs.lines);
    } catch (error) {
      if (error instanceof LaunchFailure) return failed(error.message, logs.lines);
      if (closed.aborted || !signal.aborted) throw error;
      return failed("The build took more time or memory than the workspace may.");
    }
  }
  const options = { packages: hasPackages ? "copy" : "none", mayCallOut: true, signal: closed } as const;
  return checks
    .before(() => trial.use(commit, options, inClone), closed)
    .catch((error) => {
      if (error instanceof LaunchFailure) return failed(error.message);
      throw error;
    });
}
