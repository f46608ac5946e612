import type { IncomingMessage } from "node:http";
import { posix } from "node:path";
import { MAX_SITE_FILES } from "../../worker/protocol/api/sites.ts";
import { isReadForReferences } from "../../worker/protocol/common/site-references.ts";
import { decodePath } from "../../worker/protocol/common/site-routing.ts";
import type { App } from "../app/app.ts";
import { inFolder } from "../app/project-tree.ts";
import { runInWorker } from "../sandbox/threads.ts";
import type findReferenced from "./references-thread.ts";

export const referencedAmong = (paths: string[], texts: Map<string, string>) =>
  runInWorker<typeof findReferenced>(import.meta.resolve("./references-thread.ts"), { paths, texts });

/** Keys are in lower case, because some file systems ignore case. */
const keyOf = (address: string) =>
  posix
    .resolve("/", decodePath(address.replace(/[?#].*/s, "")))
    .slice(1)
    .toLowerCase();

/** A page is also served without its extension, and an index page at its folder's path. */
const pageOf = (key: string) => key.replace(/\.html?$/, "").replace(/(^|\/)index$/, "");

/** A plain site's server serves its whole folder, so this limits a reviewer to what a publication would hold. */
export class PlainSiteFiles {
  private readonly app: Pick<App, "server" | "copy" | "filesAt">;
  private readonly loaded = new Set<string>();
  private keptBack = new Set<string>();
  private cached: { key: string; unreferenced: Promise<Set<string>> } | undefined;

  constructor(app: PlainSiteFiles["app"]) {
    this.app = app;
  }

  /** A file that a member's page loads is part of the site, even if we cannot see how its URL was computed. */
  noteLoad({ url = "/", headers }: IncomingMessage) {
    const isPagesOwn = !/^(document|iframe|undefined)$/.test(`${headers["sec-fetch-dest"]}`);
    if (isPagesOwn && this.app.server.app?.isPlainSite && this.loaded.size < MAX_SITE_FILES)
      this.loaded.add(keyOf(url));
  }

  keepBack(paths: string[]) {
    this.keptBack = new Set(paths.map((path) => pageOf(path.toLowerCase())));
  }

  async isWithheld(address: string): Promise<boolean> {
    const { server, copy } = this.app;
    if (this.keptBack.has(pageOf(keyOf(address)))) return true;
    if (!server.app?.isPlainSite || this.loaded.has(keyOf(address))) return false;
    const key = `${copy.tree} ${server.app.root}`;
    if (this.cached?.key !== key) {
      this.cached = { key, unreferenced: this.findUnreferenced(copy.tree, server.app.root) };
      this.cached.unreferenced.catch(() => (this.cached = undefined));
    }
    return (await this.cached.unreferenced).has(keyOf(address));
  }

  private async findUnreferenced(tree: string, root: string) {
    const files = this.app.filesAt(tree);
    const prefix = root && `${root}/`;
    const paths = (await files.paths()).flatMap((path) => (path.startsWith(prefix) ? path.slice(prefix.length) : []));
    const read = await files.read(paths.filter(isReadForReferences).map((path) => inFolder(root, path)));
    const texts = new Map(read.map(({ path, content }) => [path.slice(prefix.length), content]));
    const referenced = await referencedAmong(paths, texts);
    return new Set(paths.filter((path) => !referenced.has(path)).map((path) => path.toLowerCase()));
  }
}
