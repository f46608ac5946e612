import { createHash } from "node:crypto";
import * as z from "zod";
import type { HostJobs } from "../host/jobs.ts";
import { toAppError } from "../lib/errors.ts";
import { inBackground } from "../lib/log.ts";
import { previewOrigin } from "../lib/preview-addresses.ts";
import { DAY_MS, HOUR_MS } from "../lib/time.ts";
import { waitAtMost } from "../lib/waiting.ts";
import { type BuildRequest, type BuildResult, BuiltSite, type Copy } from "../protocol/api/sites.ts";
import { AppError } from "../protocol/common/errors.ts";
import type { BlobRef } from "../protocol/host/checkpoints.ts";
import { Stored } from "../storage/stored.ts";
import type { VersionHistory } from "../storage/version-history.ts";
import { closeSites, newSiteLabel, pointSite } from "./addresses.ts";
import { loadIndex } from "./site-index.ts";

const MAX_COPIES = 8;
const MAX_BUILDS_WAITING = 4;
/** A request waits this long for a build, and then has to ask again. */
const MAX_WAIT_MS = 20_000;

const StoredBuild = BuiltSite.extend({
  key: z.string(),
  address: z.object({ label: z.string(), expiresAt: z.number() }).optional(),
});

type Deps = {
  sessionId: string;
  history: Pick<VersionHistory, "require">;
  jobs: Pick<HostJobs, "run">;
  settings(): Promise<unknown>;
  /** Returns the id of the published index, whose files must not be deleted. */
  inUse(): string | undefined;
  discard(blob: BlobRef): void;
  /** Returns false once the session is deleted. */
  exists(): boolean;
};

/** Resolves with undefined if the work takes longer than a request should. */
export const waitForBuild = <Result>(work: Promise<Result>) => waitAtMost(MAX_WAIT_MS, work);

/** Builds versions to static files and caches them. A build is valid until the project's settings change. */
export class SiteBuilds {
  private readonly stored;
  /** These are in memory, so a restart forgets builds that nobody will finish. A failure stays until reported. */
  private readonly builds = new Map<string, Promise<BuildResult>>();
  private running = 0;

  constructor(
    kv: SyncKvStorage,
    private readonly deps: Deps,
  ) {
    this.stored = new Stored(kv, "site-copies", z.array(StoredBuild).default([]));
  }

  /** Opens a built copy for members. Its address lasts a day, or until a member is removed. */
  async open(versionId: number, maxBytes: number): Promise<Copy> {
    const { key, built } = await this.start(versionId, maxBytes);
    const result = await waitForBuild(built);
    if (!result) return { status: "building", url: null };
    this.builds.delete(key);
    if (result.status !== "ready") return { ...result, url: null };
    let { address } = this.stored.get().find((copy) => copy.key === key) ?? {};
    if (!address || address.expiresAt < Date.now() + HOUR_MS) {
      const ended = address?.label;
      address = { label: newSiteLabel("copy"), expiresAt: Date.now() + DAY_MS };
      this.stored.set(this.stored.get().map((copy) => (copy.key === key ? { ...copy, address } : copy)));
      await closeSites(ended);
    }
    await pointSite({ ...address, sessionId: this.deps.sessionId, indexId: result.index.id });
    const { files } = await loadIndex(this.deps.sessionId, result.index.id);
    return {
      status: "ready",
      url: previewOrigin(address.label),
      variables: result.variables,
      first_page: result.firstPage,
      files: Array.from(files.values(), ({ path, isPublic }) => ({ path, is_public: isPublic })),
    };
  }

  async closeAddresses() {
    const labels = this.stored.get().map(({ address }) => address?.label);
    await closeSites(...labels);
    this.stored.set(
      this.stored.get().map((copy) => (labels.includes(copy.address?.label) ? { ...copy, address: undefined } : copy)),
    );
  }

  async build(versionId: number, maxBytes: number): Promise<BuildResult> {
    const { key, built } = await this.start(versionId, maxBytes);
    return built.finally(() => this.builds.delete(key));
  }

  private async start(versionId: number, maxBytes: number) {
    const { sessionId, history, settings } = this.deps;
    const { commit } = history.require(versionId);
    const key = createHash("sha256")
      .update(JSON.stringify([commit, await settings()]))
      .digest("hex");
    const builds = this.stored.get();
    const known = builds.find((copy) => copy.key === key && copy.bytes <= maxBytes);
    if (known) this.stored.set([...builds.filter((copy) => copy !== known), known]);
    let built = known ? Promise.resolve<BuildResult>({ ...known, status: "ready" }) : this.builds.get(key);
    if (!built) {
      if (this.running >= MAX_BUILDS_WAITING)
        throw new AppError("too_many_requests", "Several versions are being built. Try again when they are done.");
      built = this.buildOnHost(key, { commit, maxBytes });
      this.builds.set(key, built);
      inBackground(sessionId, built);
    }
    return { key, built };
  }

  private async buildOnHost(key: string, request: BuildRequest) {
    this.running++;
    try {
      const result = await this.deps.jobs.run("build", request);
      // A deleted session must stay empty.
      if (result.status === "ready" && this.deps.exists()) await this.keep({ ...result, key });
      return result;
    } catch (error) {
      return { status: "failed", error: toAppError(error).message } satisfies BuildResult;
    } finally {
      this.running--;
    }
  }

  private async keep(copy: z.infer<typeof StoredBuild>) {
    const { inUse, discard } = this.deps;
    const all = [...this.stored.get(), StoredBuild.parse(copy)];
    const dropped = all.slice(0, -MAX_COPIES).filter(({ index }) => index.id !== inUse());
    this.stored.set(all.filter((each) => !dropped.includes(each)));
    this.builds.delete(copy.key);
    await closeSites(...dropped.map(({ address }) => address?.label));
    for (const { index, content } of dropped) [index, content].forEach(discard);
  }
}
