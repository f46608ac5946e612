import type { PreviewLocation } from "../protocol/api/messages.ts";
import type { VersionVerb } from "../protocol/api/sessions.ts";
import type { Actor } from "../protocol/api/team.ts";
import { AppError } from "../protocol/common/errors.ts";
import type { CaptureRequest } from "../protocol/host/test-users.ts";
import type { AppCopy } from "../storage/app-values.ts";
import { SessionFacet } from "./session-facet.ts";

/** Lists a session's versions, and restores, forks and bundles them. */
export class VersionsFacet extends SessionFacet {
  list() {
    return this.parts.history.all();
  }

  pictures(versionId: number) {
    return this.parts.history.checkOf(versionId)?.pictures ?? [];
  }

  actOnVersion(actor: Actor, verb: VersionVerb, versionId: number, location: PreviewLocation) {
    return this.parts.inbox.actOnVersion(actor, verb, versionId, location);
  }

  /** A fork shares an imported app, and gets its own copy of the starter's or the demo's settings. */
  async copyUpTo(versionId: number) {
    const { history, app, info } = this.parts;
    history.require(versionId);
    const appId = history.source() ? await app.id() : undefined;
    const copy: AppCopy | undefined = appId ? undefined : await (await app.object()).copy();
    return { template: info.template, versions: history.endingWith(versionId), appId, app: copy };
  }

  /** Stores a commit with its whole ancestry, so that another session can adopt it. */
  bundle(commit: string) {
    this.parts.turns.requireIdle();
    return this.parts.jobs.run("bundle", { commit });
  }

  /** Makes a version the base of the app's new changes, and returns the app's id. */
  async markAsBase(versionId: number) {
    const { history, turns, app } = this.parts;
    const { commit, title, set_aside } = history.require(versionId);
    if (this.requireSource().kind === "git")
      throw new AppError("conflict", "New changes start from the repository's latest commit. Merge this one there.");
    if (set_aside) throw new AppError("conflict", `Version ${versionId} broke the app, and was set aside.`);
    turns.requireIdle();
    await app.setBaseTo(commit, title);
    return app.id();
  }

  /** Saves a test user, and returns the app's id. */
  async saveTestUser(name: string, request: CaptureRequest) {
    const { turns, app } = this.parts;
    this.requireSource();
    turns.requireIdle();
    await app.saveTestUser(name, request);
    return app.id();
  }

  private requireSource() {
    const { history } = this.parts;
    if (!history.currentId())
      throw new AppError("conflict", "The project is still being set up. Try again in a moment.");
    const source = history.source();
    if (source) return source;
    throw new AppError("conflict", "This session is not of an app. Importing a project makes one.");
  }
}
