import PQueue from "p-queue";
import * as z from "zod";
import { previewOrigin } from "../lib/preview-addresses.ts";
import { MAX_DECISIONS } from "../protocol/api/review.ts";
import { BuiltSite, type NewPreference, type Offer, Side, VersionRef } from "../protocol/api/sites.ts";
import { AppError } from "../protocol/common/errors.ts";
import { copyBlob } from "../storage/blobs.ts";
import type { RetiredBlobs } from "../storage/retired-blobs.ts";
import { Stored } from "../storage/stored.ts";
import { closeSites, newSiteLabel, offerFolder, pointSite } from "./addresses.ts";

/** An option is a version, with the built copy or picture that its own session has of it. */
export const Option = VersionRef.extend({
  site: BuiltSite.pick({ index: true, content: true }).optional(),
  pictureId: z.string().optional(),
  keptBack: z.array(z.string()).optional(),
});
export type Option = z.infer<typeof Option>;

const Offered = z.object({
  options: z.array(Option.extend({ label: z.string() })),
  preferences: z.array(z.object({ id: z.string(), name: z.string(), side: Side })),
});

const blobsOf = ({ site, pictureId }: Option) => [
  ...(site ? [site.index, site.content] : []),
  ...(pictureId ? [{ id: pictureId, parts: 1 }] : []),
];

/** Manages the two versions that a review link offers. Their files are copied, so nothing else can delete them. */
export class Offers {
  private readonly offered;
  private readonly oneAtATime = new PQueue({ concurrency: 1 });

  constructor(
    kv: SyncKvStorage,
    private readonly sessionId: string,
    private readonly keptBack: () => string[],
    private readonly retired: Pick<RetiredBlobs, "add" | "keep">,
  ) {
    this.offered = new Stored(kv, "review-offer", Offered.optional());
  }

  private get owner() {
    return offerFolder(this.sessionId);
  }

  get exists() {
    return this.offered.get() !== undefined;
  }

  show(withPictures: boolean): (Offer & { versions: VersionRef[] }) | null {
    const offered = this.offered.get();
    if (!offered) return null;
    return {
      versions: VersionRef.array().parse(offered.options),
      options: Side.options.map((side, at) => {
        const { site, label = "", pictureId } = offered.options[at] ?? {};
        return { side, url: site ? previewOrigin(label) : null, has_picture: withPictures && pictureId !== undefined };
      }),
      preferences: offered.preferences.map(({ name, side }) => ({ name, side })),
    };
  }

  pictureId(side: Side) {
    return this.offered.get()?.options[Side.options.indexOf(side)]?.pictureId;
  }

  /** Replaces the offer and clears the preferences, which apply to one pair. An empty list ends the offer. */
  set(options: Option[]) {
    return this.oneAtATime.add(async () => {
      const earlier = this.offered.get()?.options ?? [];
      await closeSites(...earlier.map(({ label }) => label));
      this.offered.set(undefined);
      for (const blob of earlier.flatMap(blobsOf)) await this.retired.add(this.owner, blob);
      if (options.length === 0) return;
      for (const option of options)
        for (const blob of blobsOf(option)) {
          this.retired.keep(this.owner, blob);
          await copyBlob(option.session_id, this.owner, blob);
        }
      this.offered.set({ options: [], preferences: [] });
      await this.storeOptions(options);
    });
  }

  replaceAddresses() {
    return this.oneAtATime.add(async () => {
      const options = this.offered.get()?.options;
      if (!options) return;
      await closeSites(...options.map(({ label }) => label));
      await this.storeOptions(options);
    });
  }

  followChoices() {
    return this.oneAtATime.add(() => this.point());
  }

  prefer({ reviewer_id: id, name, side }: NewPreference) {
    const offered = this.offered.get();
    if (!offered) throw new AppError("conflict", "This review no longer offers a choice.");
    const others = offered.preferences.filter((preference) => preference.id !== id);
    if (others.length >= MAX_DECISIONS) throw new AppError("conflict", `${MAX_DECISIONS} people have chosen already.`);
    this.offered.set({ ...offered, preferences: [...others, { id, name, side }] });
  }

  private async storeOptions(unlabelled: Option[]) {
    const options = unlabelled.map((option) => ({ ...option, label: newSiteLabel("offer") }));
    this.offered.update({ options });
    await this.point();
  }

  private async point() {
    for (const { label, site, keptBack = [] } of this.offered.get()?.options ?? []) {
      const choices = { include: [], exclude: [...new Set([...keptBack, ...this.keptBack()])] };
      if (site) await pointSite({ label, sessionId: this.sessionId, indexId: site.index.id, choices });
    }
  }
}
