import { offerDirection } from "../changes/adoption.ts";
import { OTHER_BASE, requireTeamsCommits } from "../changes/lineage.ts";
import type { RecordTestRequest } from "../protocol/api/acceptance-tests.ts";
import type { PreviewLocation } from "../protocol/api/messages.ts";
import type { VersionVerb } from "../protocol/api/sessions.ts";
import type { Actor } from "../protocol/api/team.ts";
import { picturesIn } from "../protocol/api/verdicts.ts";
import { AppError } from "../protocol/common/errors.ts";
import type { CaptureRequest } from "../protocol/host/test-users.ts";
import type { AdoptTask } from "../protocol/host/turns.ts";
import type { AppCopy } from "../storage/app-values.ts";
import { SessionFacet } from "./session-facet.ts";

/** Lists a session's versions, and restores, forks and bundles them. */
export class VersionsFacet extends SessionFacet {
  list() {
    return this.parts.changes.history();
  }

  pictureIds(versionId: number) {
    return picturesIn(this.parts.history.checkOf(versionId) ?? {});
  }

  tests() {
    return this.parts.tests.list();
  }

  async recordTest(actor: Actor, request: RecordTestRequest) {
    this.parts.turns.requireIdle();
    await this.parts.tests.record(request, actor.id);
    return this.tests();
  }

  async removeTest(id: string) {
    await this.parts.tests.remove(id);
    return this.tests();
  }

  actOnVersion(actor: Actor, verb: VersionVerb, versionId: number, location: PreviewLocation) {
    return this.parts.inbox.actOnVersion(actor, verb, versionId, location);
  }

  /** A fork shares an imported app, and gets its own copy of the starter's or the demo's settings. */
  async copyUpTo(versionId: number) {
    const { history, changes, app, info, ownTests } = this.parts;
    history.requireWhole(versionId);
    const appId = history.source() ? await app.id() : undefined;
    const copy: AppCopy | undefined = appId ? undefined : await (await app.object()).copy();
    const versions = history.endingWith(versionId).map((version) => changes.forElsewhere(version));
    return { template: info.template, versions, tests: ownTests.get(), appId, app: copy };
  }

  /** Describes a version, and stores its commits, so that a session on the same base can adopt it. */
  async offerDirection(versionId: number, base: string | undefined) {
    const { history, changes, turns, jobs } = this.parts;
    history.requireWhole(versionId);
    const lineage = changes.lineage(versionId);
    if (lineage) requireTeamsCommits(lineage);
    if (!lineage || lineage.base.commit !== base) throw new AppError("conflict", OTHER_BASE);
    turns.requireIdle();
    const others = lineage.versions.map(({ checkpoint }) => checkpoint.commit);
    const checkpoint = await jobs.run("bundle", { commit: lineage.head, others });
    return { ...offerDirection(changes, lineage), checkpoint };
  }

  baseCommit() {
    return this.parts.changes.lineage()?.base.commit;
  }

  adopt(actor: Actor, content: string, direction: Omit<AdoptTask, "type">) {
    return this.parts.inbox.ask(actor, { content, task: { type: "adopt", ...direction } }).message;
  }

  /** Makes a version the base of the app's new changes, and returns the app's id. */
  async markAsBase(versionId: number) {
    const { history, turns, app } = this.parts;
    const { commit, title, set_aside } = history.requireWhole(versionId);
    if (this.requireSource().kind === "git")
      throw new AppError("conflict", "New changes start from the repository's latest commit. Merge this one there.");
    if (set_aside) throw new AppError("conflict", `Version ${versionId} broke the app, and was set aside.`);
    turns.requireIdle();
    await app.setBaseTo(commit, title);
    await this.parts.tests.handOver(versionId);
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
