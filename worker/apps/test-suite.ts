import type { Changes } from "../changes/changes.ts";
import { traceLineage } from "../changes/lineage.ts";
import type { HostJobs } from "../host/jobs.ts";
import { FAILS_ANYWAY, type KeptTest, MAX_TESTS, type RecordTestRequest } from "../protocol/api/acceptance-tests.ts";
import { AppError } from "../protocol/common/errors.ts";
import type { OwnTests } from "../storage/session-values.ts";
import type { Stored } from "../storage/stored.ts";
import type { StoredVersion, VersionHistory } from "../storage/version-history.ts";
import type { SessionApp } from "./session-app.ts";

type Deps = {
  own: Stored<OwnTests>;
  history: Pick<VersionHistory, "endingWith" | "currentId">;
  changes: Pick<Changes, "correctionsOf">;
  app: Pick<SessionApp, "object">;
  jobs: Pick<HostJobs, "run">;
};

const changesIn = (versions: StoredVersion[]) => traceLineage(versions)?.versions ?? [];

/** Finds, by their titles, the tests that did not pass on the last version on which they ran. */
function lastFailures(versions: StoredVersion[]): Map<string, number> {
  const failures = new Map<string, number>();
  for (const { id, verdict, made_by } of versions.filter(({ set_aside }) => !set_aside)) {
    // A restore runs no tests, so nothing is known of its files.
    if (made_by === "restore") failures.clear();
    for (const { title, status, note } of verdict?.tests ?? [])
      if (status === "passed") failures.delete(title);
      else if (status === "failed" || note === FAILS_ANYWAY) failures.set(title, id);
  }
  return failures;
}

/** Derives a session's acceptance tests from its app's, its recorded ones, and the changes that it still has. */
export class TestSuite {
  constructor(private readonly deps: Deps) {}

  /** Lists them oldest first. With `undoing`, they are those that would remain without that version. */
  async list(undoing?: number): Promise<KeptTest[]> {
    const ofApp = await (await this.deps.app.object()).tests();
    const versions = this.deps.history.endingWith(undefined);
    const last = versions.at(-1);
    if (undoing && last) {
      const origin = { target: undoing, corrections: this.deps.changes.correctionsOf(undoing).map(({ id }) => id) };
      versions.push({ ...last, made_by: "undo", origin, set_aside: false, id: last.id + 1 });
    }
    const merged = new Set(ofApp.map(({ id }) => id));
    const failures = lastFailures(versions);
    return this.derive(versions, ofApp).map((test) => {
      const failure = failures.get(test.title);
      return {
        ...test,
        is_of_app: merged.has(test.id) || undefined,
        // One that was recorded since only shares its title with the one that failed.
        failed_in: failure !== undefined && failure > (test.version_id ?? 0) ? failure : undefined,
      };
    });
  }

  /** Returns the tests that the app's changes have brought. */
  ofChanges(): KeptTest[] {
    return this.derive(this.deps.history.endingWith(undefined), []).filter(({ is_recorded }) => !is_recorded);
  }

  /** Keeps a test once the host has seen it pass. */
  async record(request: RecordTestRequest, visitor: string) {
    const { own, history, jobs } = this.deps;
    if (own.get().recorded.length >= MAX_TESTS)
      throw new AppError("conflict", `The session has ${MAX_TESTS} recorded tests already. Remove one first.`);
    const test = await jobs.run("record_test", { ...request, visitor });
    own.update({ recorded: [...own.get().recorded, { ...test, version_id: history.currentId(), is_recorded: true }] });
  }

  async remove(id: string) {
    const { own, app } = this.deps;
    if (!(await this.list()).some((test) => test.id === id))
      throw new AppError("not_found", "This session has no such test.");
    await (await app.object()).changeTests([], [id]);
    const { recorded, removed } = own.get();
    own.update({ recorded: recorded.filter((test) => test.id !== id), removed: [...removed, id] });
  }

  /** Gives a version's tests to the app, once its work is merged or has become the base. `held` versions are not. */
  async handOver(versionId: number, held: string[] = []) {
    const { own, history, app } = this.deps;
    const versions = history
      .endingWith(versionId)
      .map((version) => (held.includes(version.checkpoint.commit) ? { ...version, tests: undefined } : version));
    const retired = changesIn(versions).flatMap(({ tests }) => tests?.retired ?? []);
    const given = new Set(own.get().given);
    // One that was given before is the app's by now, which may have dropped it.
    const added = this.derive(versions, []).filter(
      ({ id, version_id = 0 }) => version_id <= versionId && !given.has(id),
    );
    own.update({ given: [...given, ...added.map(({ id }) => id)] });
    await (await app.object()).changeTests(
      added.map(({ version_id, ...test }) => test),
      retired,
    );
  }

  private derive(versions: StoredVersion[], ofApp: KeptTest[]): KeptTest[] {
    const { recorded, removed } = this.deps.own.get();
    const tests = new Map([...ofApp, ...recorded].map((test) => [test.id, test]));
    // A merged test stays out while the change that brought it is undone here.
    for (const { id } of versions.flatMap((version) => version.tests?.added ?? [])) tests.delete(id);
    for (const { id: version_id, tests: change } of changesIn(versions)) {
      for (const id of change?.retired ?? []) tests.delete(id);
      for (const test of change?.added ?? []) tests.set(test.id, { ...test, version_id });
      for (const [id, covers] of Object.entries(change?.covers ?? {})) {
        const test = tests.get(id);
        if (test) tests.set(id, { ...test, covers });
      }
    }
    for (const id of removed) tests.delete(id);
    return [...tests.values()];
  }
}
