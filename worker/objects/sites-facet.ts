import type { FileChoices, NewPreference, Side } from "../protocol/api/sites.ts";
import { AppError } from "../protocol/common/errors.ts";
import type { Option } from "../sites/offers.ts";
import { siteLimit } from "../sites/publishing.ts";
import { SessionFacet } from "./session-facet.ts";

/** Handles publishing, and the built copies that are compared or offered to reviewers. */
export class SitesFacet extends SessionFacet {
  publication() {
    return this.parts.publishing.status();
  }

  publish(userId: string, versionId: number, hasGuestLimits: boolean) {
    return this.parts.publishing.publish(userId, versionId, hasGuestLimits);
  }

  async chooseFiles(choices: FileChoices) {
    const { publishing, sharing, offers } = this.parts;
    const publication = publishing.chooseFiles(choices);
    sharing.syncHost();
    await offers.followChoices();
    return publication;
  }

  unpublish(userId: string, options: { keepAddress: boolean }) {
    return this.parts.publishing.unpublish(userId, options);
  }

  copy(versionId: number, hasGuestLimits: boolean) {
    return this.parts.builds.open(versionId, siteLimit(hasGuestLimits));
  }

  async option(versionId: number, hasGuestLimits: boolean): Promise<Option> {
    const { builds, history, publishing, info } = this.parts;
    const built = await builds.build(versionId, siteLimit(hasGuestLimits));
    const pictureId = history.require(versionId).picture_id;
    const version = { session_id: info.id, version_id: versionId };
    if (built.status === "ready") return { ...version, site: built, keptBack: publishing.keptBack };
    if (pictureId) return { ...version, pictureId };
    throw new AppError("conflict", `Version ${versionId} has neither a built copy nor a picture to show reviewers.`);
  }

  async setOffer(userId: string, options: Option[]) {
    const { offers, review, sharing } = this.parts;
    await offers.set(options);
    if (options.length === 0) return;
    // A member who offers two versions has not read the changes' texts, so none of those is released.
    await review().share(userId, 0);
    await sharing.audit(userId, "offered reviewers two versions");
  }

  offer(forReviewers: boolean) {
    return this.parts.offers.show(!forReviewers || this.#showsPictures);
  }

  offeredPicture(side: Side) {
    return this.#showsPictures ? this.parts.offers.pictureId(side) : undefined;
  }

  prefer(preference: NewPreference) {
    this.parts.offers.prefer(preference);
  }

  get #showsPictures() {
    return this.parts.comments.settings.get().shows_pictures;
  }
}
