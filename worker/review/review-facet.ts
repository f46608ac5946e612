import { RpcTarget } from "cloudflare:workers";
import type { ServerControl } from "../host/server-control.ts";
import { isSameName } from "../protocol/api/apps.ts";
import type { ChangeText, NewDecision, Review, ReviewSettings } from "../protocol/api/review.ts";
import { type Actor, requireRole } from "../protocol/api/team.ts";
import { picturesIn } from "../protocol/api/verdicts.ts";
import { AppError } from "../protocol/common/errors.ts";
import type { CommentStore } from "../storage/comment-store.ts";
import type { ReviewTexts } from "../storage/review-texts.ts";
import { appObject } from "../storage/stubs.ts";
import type { VersionHistory } from "../storage/version-history.ts";
import type { Comments, WriterRole } from "./comments.ts";
import type { SharedChanges } from "./shared-changes.ts";
import type { Sharing } from "./sharing.ts";

type Deps = {
  sharing: Sharing;
  changes: SharedChanges;
  comments: Comments;
  store: CommentStore;
  texts: ReviewTexts;
  history: Pick<VersionHistory, "checkRevision">;
  server: Pick<ServerControl, "startIfStopped" | "watched" | "status">;
  app: { id(): Promise<string> };
  offers: { exists: boolean; set(none: []): Promise<void> };
};

/** Answers the review routes' calls to a session's object. */
export class ReviewFacet extends RpcTarget {
  readonly #deps: Deps;

  constructor(deps: Deps) {
    super();
    this.#deps = deps;
  }

  async link() {
    const { sharing, store, changes } = this.#deps;
    const [users, user, title] = await Promise.all([this.#testUsers(), this.testUser(), changes.title()]);
    return {
      token: sharing.token,
      replaced_at: sharing.replacedAt,
      title,
      ...store.settings.get(),
      has_test_sign_in: users.length > 0,
      test_users: users.map(({ name }) => name),
      starts_signed_in: user !== undefined,
      signed_in_as: user?.name,
    };
  }

  async share(userId: string, lastSeenId = Number.MAX_SAFE_INTEGER) {
    const { sharing, changes } = this.#deps;
    if (!sharing.token) await changes.release((id) => id <= lastSeenId);
    await sharing.share(userId);
  }

  /** Makes sure of a link that shows these versions, and returns its token. */
  async shareVersions(userId: string, ids: number[]) {
    const { sharing, changes } = this.#deps;
    await changes.release((id) => ids.includes(id));
    await sharing.share(userId);
    return sharing.token;
  }

  /** Revokes the link, along with the consent to a test user and the offer, which applied only to that link. */
  async revoke(userId: string) {
    this.#deps.store.settings.update({ starts_signed_in: false });
    await this.#deps.sharing.revoke(userId);
    await this.#deps.offers.set([]);
  }

  async changeSettings({ id: userId, role }: Actor, { title, signed_in_as: name, ...change }: Partial<ReviewSettings>) {
    const earlier = await this.testUser();
    if (change.starts_signed_in || name !== undefined) {
      requireRole(role, "owner");
      const users = await this.#testUsers();
      const user =
        name === undefined ? ((await this.testUser()) ?? users[0]) : users.find((each) => isSameName(each.name, name));
      if (!user)
        throw new AppError("conflict", "This app has no such test user. Save one in the session's settings first.");
      this.#deps.store.testUserId.set(user.id);
    }
    if (title !== undefined) this.#deps.texts.title.set(title);
    this.#deps.store.settings.update(change);
    const now = await this.testUser();
    if (now?.id !== earlier?.id)
      await this.#deps.sharing.audit(userId, `had reviewers start ${now ? `as “${now.name}”` : "signed out"}`);
  }

  /** Returns the test user as whom reviewers start, if any. */
  async testUser() {
    const { settings, testUserId } = this.#deps.store;
    if (!settings.get().starts_signed_in) return undefined;
    return (await this.#testUsers()).find(({ id }) => id === testUserId.get());
  }

  async #testUsers() {
    return appObject(await this.#deps.app.id()).testUsers();
  }

  /** Looking keeps the session awake, or wakes it. A server that was stopped on purpose needs `start`. */
  async state({ start }: { start: boolean }): Promise<Omit<Review, "preview_url">> {
    const { server, history, store, texts, changes, comments, offers } = this.#deps;
    if (start) server.startIfStopped();
    server.watched();
    return {
      status: server.status().status,
      title: await changes.title(),
      ...store.settings.get(),
      ...comments.decisions("reviewer"),
      has_offer: offers.exists,
      comments_revision: store.revision,
      texts_revision: texts.revision,
      check_revision: history.checkRevision(),
    };
  }

  changes() {
    return this.#deps.changes.forReviewers();
  }

  changesToShare() {
    return this.#deps.changes.forMembers();
  }

  chooseText(versionId: number, choice: ChangeText) {
    this.#deps.changes.choose(versionId, choice);
    return this.changesToShare();
  }

  showsPicture(versionId: number, pictureId: string) {
    return this.#deps.changes
      .forReviewers()
      .filter(({ version_id, earlier_version_ids = [] }) => [version_id, ...earlier_version_ids].includes(versionId))
      .some((change) => picturesIn(change).includes(pictureId));
  }

  comments(reader: WriterRole) {
    return reader === "member" ? this.#deps.comments.forMembers() : this.#deps.store.allForReviewers();
  }

  addComment(...args: Parameters<Comments["add"]>) {
    return this.#deps.comments.add(...args);
  }

  addReply(...args: Parameters<Comments["reply"]>) {
    return this.#deps.comments.reply(...args);
  }

  resolveComment(id: string, resolved: boolean) {
    return this.#deps.comments.resolve(id, resolved);
  }

  deleteComment(id: string) {
    this.#deps.comments.delete(id);
  }

  sendToCodex(actor: Actor, id: string) {
    return this.#deps.comments.sendToCodex(actor, id);
  }

  decisions(reader: WriterRole) {
    return this.#deps.comments.decisions(reader);
  }

  decide(decision: NewDecision, writer: WriterRole) {
    return this.#deps.comments.decide(decision, writer);
  }
}
