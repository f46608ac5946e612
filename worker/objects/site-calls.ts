import { RpcTarget } from "cloudflare:workers";
import { traceLineage } from "../export/lineage.ts";
import type { Checkpoint } from "../protocol/checkpoints.ts";
import { AppError } from "../protocol/errors.ts";
import type { NewPreference, Side } from "../protocol/sites.ts";
import type { Actor } from "../protocol/team.ts";
import type { Option } from "../sites/offers.ts";
import { siteLimit } from "../sites/publishing.ts";
import { sessionObject } from "../storage/stubs.ts";
import type { SessionParts } from "./session-parts.ts";

/** Lets go of the stub afterwards, since it would keep the session's object from hibernating. */
export async function withSites<Result>(sessionId: string, use: (sites: Rpc.Stub<SiteCalls>) => Promise<Result>) {
  using sites = await sessionObject(sessionId).sites();
  return await use(sites);
}

/** What the routes for publishing and comparing ask of a session's object. */
export class SiteCalls extends RpcTarget {
  readonly #parts: SessionParts;

  constructor(parts: SessionParts) {
    super();
    this.#parts = parts;
  }

  publication() {
    return this.#parts.publishing.status();
  }

  publish(versionId: number, isTrial: boolean) {
    return this.#parts.publishing.publish(versionId, isTrial);
  }

  unpublish() {
    return this.#parts.publishing.unpublish();
  }

  copy(versionId: number, isTrial: boolean) {
    return this.#parts.copies.open(versionId, siteLimit(isTrial));
  }

  async option(versionId: number, isTrial: boolean): Promise<Option> {
    const { copies, history, info } = this.#parts;
    const [built, pictureId] = [
      await copies.build(versionId, siteLimit(isTrial)),
      history.require(versionId).picture_id,
    ];
    const version = { session_id: info.id, version_id: versionId };
    if (built.status === "ready") return { ...version, site: built };
    if (pictureId) return { ...version, pictureId };
    throw new AppError("conflict", `Version ${versionId} has neither a built copy nor a picture to show reviewers.`);
  }

  async setOffer(options: Option[]) {
    const { offers, sharing } = this.#parts;
    await offers.set(options);
    if (options.length > 0) await sharing.share();
  }

  offer(forReviewers: boolean) {
    return this.#parts.offers.show(!forReviewers || this.#showsPictures);
  }

  offeredPicture(side: Side) {
    return this.#showsPictures ? this.#parts.offers.pictureId(side) : undefined;
  }

  prefer(preference: NewPreference) {
    this.#parts.offers.prefer(preference);
  }

  /** By default, of the current version. */
  lineage(versionId?: number) {
    const { history } = this.#parts;
    if (versionId) history.require(versionId);
    const { base, head, changes = [] } = traceLineage(history.endingWith(versionId)) ?? {};
    return { base, head, title: changes.at(-1)?.title ?? "The app with no changes" };
  }

  adopt(actor: Actor, content: string, checkpoint: Checkpoint, title: string) {
    return this.#parts.inbox.ask(actor, { content, task: { type: "adopt", checkpoint, title } }).message;
  }

  get #showsPictures() {
    return this.#parts.comments.settings.get().shows_pictures;
  }
}
