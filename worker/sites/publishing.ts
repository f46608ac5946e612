import PQueue from "p-queue";
import * as z from "zod";
import { audit } from "../db/audit-log.ts";
import { inBackground } from "../lib/log.ts";
import { previewOrigin } from "../lib/preview-addresses.ts";
import { isLocalInstall } from "../lib/settings.ts";
import { DAY_MS, isoTime } from "../lib/time.ts";
import {
  BuildFailure,
  type BuildResult,
  FIRST_PAGE_FAILS,
  FileChoices,
  GUEST_SITE_LIMITS,
  MAX_SITE_BYTES,
  NEEDS_SERVER,
  type Publication,
} from "../protocol/api/sites.ts";
import { AppError } from "../protocol/common/errors.ts";
import { Stored } from "../storage/stored.ts";
import type { VersionHistory } from "../storage/version-history.ts";
import { closeSites, newSiteLabel, pointSite } from "./addresses.ts";
import { type SiteBuilds, waitForBuild } from "./builds.ts";

const Published = z.object({
  label: z.string(),
  versionId: z.number(),
  indexId: z.string(),
  expiresAt: z.number().nullable(),
});

const INTERRUPTED = { error: "The build was interrupted. Publish again." };

export const siteLimit = (hasGuestLimits: boolean) => (hasGuestLimits ? GUEST_SITE_LIMITS.maxBytes : MAX_SITE_BYTES);

function failureOf(result: BuildResult, { exclude }: FileChoices): z.infer<typeof BuildFailure> | undefined {
  if (result.status !== "ready") return result.status === "failed" ? BuildFailure.parse(result) : undefined;
  const { status, detail, loaded } = result.firstPage;
  if (status === "fails") return { error: FIRST_PAGE_FAILS, output: detail };
  const needed = loaded.find((path) => exclude.includes(path));
  return needed === undefined ? undefined : { error: `The first page loads ${needed}, so that cannot stay behind.` };
}

type Deps = { sessionId: string; exists(): boolean; builds: SiteBuilds; history: Pick<VersionHistory, "require"> };

/** Manages a session's one public address. The last request wins, whichever build ends first. */
export class Publishing {
  private readonly published;
  private readonly label;
  private readonly failure;
  private readonly choices;
  private readonly switching = new PQueue({ concurrency: 1 });
  private wanted: object | undefined;

  constructor(
    kv: SyncKvStorage,
    private readonly deps: Deps,
  ) {
    this.published = new Stored(kv, "publication", Published.optional());
    // The label is stored before its row is written, so that unpublishing always finds the row.
    this.label = new Stored(kv, "publication-label", z.string().optional());
    this.failure = new Stored(kv, "publication-failure", BuildFailure.optional());
    this.choices = new Stored(kv, "publication-choices", FileChoices.prefault({}));
  }

  get indexId() {
    return this.published.get()?.indexId;
  }

  get keptBack(): string[] {
    return this.choices.get().exclude;
  }

  status(): Publication {
    const stored = this.published.get();
    const up = Date.now() < (stored?.expiresAt ?? Infinity) ? stored : undefined;
    const failure = this.failure.get();
    const label = this.label.get();
    const standing = failure ? "failed" : up ? "published" : "none";
    return {
      ...(this.wanted ? { status: "building" } : { status: standing, ...failure }),
      url: up ? previewOrigin(up.label) : null,
      version_id: up?.versionId ?? null,
      expires_at: up?.expiresAt ? isoTime(up.expiresAt) : null,
      local_only: isLocalInstall(),
      kept_url: label && !up ? previewOrigin(label) : undefined,
      files: this.choices.get(),
    };
  }

  chooseFiles(choices: FileChoices): Publication {
    this.choices.set(choices);
    return this.status();
  }

  async publish(userId: string, versionId: number, hasGuestLimits: boolean): Promise<Publication> {
    this.deps.history.require(versionId);
    const wanted = { userId };
    this.wanted = wanted;
    this.failure.set(INTERRUPTED);
    const work = this.buildAndSwitch(wanted, versionId, hasGuestLimits, this.choices.get()).finally(() => {
      if (this.wanted === wanted) this.wanted = undefined;
    });
    inBackground(
      this.deps.sessionId,
      work.catch(() => {}),
    );
    await waitForBuild(work);
    return this.status();
  }

  async unpublish(userId: string, { keepAddress }: { keepAddress: boolean }): Promise<Publication> {
    this.wanted = undefined;
    await this.switching.add(async () => {
      const wasUp = this.published.get() !== undefined;
      await closeSites(this.label.get());
      this.published.set(undefined);
      this.failure.set(undefined);
      if (!keepAddress) this.label.set(undefined);
      if (wasUp) await audit({ sessionId: this.deps.sessionId }, userId, "publish", "took the published site down");
    });
    return this.status();
  }

  private async buildAndSwitch(
    wanted: { userId: string },
    versionId: number,
    hasGuestLimits: boolean,
    choices: FileChoices,
  ) {
    const { sessionId, builds } = this.deps;
    const result = await builds.build(versionId, siteLimit(hasGuestLimits));
    await this.switching.add(async () => {
      if (this.wanted !== wanted || !this.deps.exists()) return;
      const failure = failureOf(result, choices);
      if (result.status === "ready" && !failure) {
        const label = this.label.get() ?? newSiteLabel("site");
        const indexId = result.index.id;
        const expiresAt = hasGuestLimits ? Date.now() + GUEST_SITE_LIMITS.days * DAY_MS : null;
        this.label.set(label);
        await pointSite({ label, sessionId, indexId, expiresAt, choices });
        this.published.set({ label, versionId, indexId, expiresAt });
        await audit({ sessionId }, wanted.userId, "publish", `published version ${versionId}`);
      }
      if (this.wanted === wanted) this.failure.set(failure);
      if (result.status === "needs_server") throw new AppError("conflict", NEEDS_SERVER);
    });
  }
}
