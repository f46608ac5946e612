import type { ProvidePackagesRequest } from "../../sandbox/inside/protocol.ts";
import { type Mount, runCommand, shell } from "../../sandbox/sandbox.ts";
import { NODE, SCRIPTS } from "../../sandbox/tools.ts";
import { PACKAGE_FOLDERS } from "../../source/git.ts";
import type { App } from "../app.ts";
import { folderOf, inFolder } from "../project-tree.ts";
import { affectsInstall } from "../toolchains/index.ts";

/** These folders hold the packages, and the types that frameworks generate. */
const LENT_FOLDERS = [...PACKAGE_FOLDERS, ".nuxt", ".svelte-kit", ".astro", ".react-router"];

const COPY_TOOLS = 'rm -rf tools; [ ! -d "$1/tools" ] || cp -a "$1/tools" tools';

type LendOptions = Pick<ProvidePackagesRequest, "packages"> & { isBackground?: boolean; signal?: AbortSignal };

/** Returns an id that changes whenever the app's packages do. It is empty while it has none. */
export async function installIdOf({ copy, deps }: App): Promise<string> {
  const { key, isBorrowed } = await copy.packages.stamp();
  return key && `${deps.folders.runningCopy.inside} ${key} ${isBorrowed && copy.packages.borrowed?.folder}`;
}

/** Gives another folder an app's packages. Links need the app's `runningCopy` mounted wherever they are used. */
export async function lendPackages(app: App, to: Mount, { packages, isBackground = false, signal }: LendOptions) {
  const view = app.copy.packages.view();
  const borrowed = app.copy.packages.borrowed?.paths ?? [];
  const { host, folders } = app.deps;
  const { pathOf } = host.isolation;
  const manifests = (await app.filesAt(app.copy.tree).paths()).filter(affectsInstall);
  const paths = [...new Set(["", ...manifests.map((path) => folderOf(path.replace(/requirements\/(?=[^/]*$)/, "")))])]
    .filter((folder) => !folder.includes("node_modules"))
    .flatMap((folder) => LENT_FOLDERS.map((name) => inFolder(folder, name)));
  const sources = [...new Set([...paths, ...borrowed])].map((path) => ({
    path,
    from: pathOf((borrowed.includes(path) && view) || folders.runningCopy),
  }));
  const request: ProvidePackagesRequest = { sources, packages, isBackground };
  const command = [pathOf(NODE), `${pathOf(SCRIPTS)}/provide-packages.mjs`];
  await runCommand(
    host.isolation,
    { command, cwd: to, mounts: [folders.runningCopy, ...(view ? [view] : [])] },
    { input: JSON.stringify(request), signal },
  );
}

/** Gives another cache folder the release of pnpm or Yarn that an app's install has fetched. */
export async function lendTools({ deps: { host, folders } }: App, cache: Mount) {
  const from = { host: folders.cache.host, inside: "/lender" };
  await runCommand(host.isolation, {
    command: shell(COPY_TOOLS, host.isolation.pathOf(from)),
    cwd: cache,
    mounts: [from],
  });
}

/** Makes types and tests work in the source's folder, with the packages that fit Codex's edits. */
export class SourcePackages {
  private readonly source: Mount;
  private readonly lender: () => Promise<App>;
  private linked = "";

  constructor(source: Mount, lender: () => Promise<App>) {
    this.source = source;
    this.lender = lender;
  }

  async link() {
    const app = await this.lender();
    const install = await installIdOf(app);
    if (!install || install === this.linked) return;
    await lendPackages(app, this.source, { packages: "link" }).then(
      () => (this.linked = install),
      (err) => app.deps.log.warn({ err }, "Codex works without the packages"),
    );
  }
}
