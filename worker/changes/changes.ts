import { splitNotes, withoutMarks } from "../protocol/api/messages.ts";
import type { Version } from "../protocol/api/sessions.ts";
import type { MessageLog } from "../storage/message-log.ts";
import type { StoredVersion, VersionHistory } from "../storage/version-history.ts";
import { type Lineage, type OwnVersion, traceLineage, undoneIn } from "./lineage.ts";
import { subjectOf } from "./subject.ts";

/** A chain of buttons and answers is followed this far back to the user's own words. */
const MAX_ANSWERS_FOLLOWED = 5;

/** `subject` says in a line what the version did, and `summary` is its reply. `request` is set if Codex made it. */
export type DescribedVersion = OwnVersion & { subject: string; summary: string; request?: string | undefined };

/** A change is one thing that the user asked for: a version and its corrections. It has the id of the first. */
export type Change = { id: number; title: string; versions: DescribedVersion[]; isRemoved: boolean };

type Deps = {
  history: Pick<VersionHistory, "upTo" | "endingWith" | "all">;
  log: Pick<MessageLog, "changeOf" | "byId">;
};

/** Derives the one list of changes, which History, the review, the patch and the pull request all read. */
export class Changes {
  constructor(private readonly deps: Deps) {}

  /** Returns the lineage of a version, by default the current one. */
  lineage(versionId?: number): Lineage | undefined {
    return traceLineage(this.deps.history.endingWith(versionId));
  }

  /** Lists the changes that the app still has, oldest first. */
  list(lineage = this.lineage()): Change[] {
    return this.group(lineage?.versions ?? []).filter(({ isRemoved }) => !isRemoved);
  }

  /** A change that Codex has taken out is among these, since its versions are still part of the files. */
  group(versions: OwnVersion[]): Change[] {
    const changes = new Set<Change>();
    const byCommit = new Map<string | undefined, Change>();
    for (const version of versions.map((each) => this.describe(each))) {
      const { id, subject, caption, checkpoint } = version;
      const corrected = byCommit.get(caption?.corrects);
      const change = corrected ?? { id, title: subject, versions: [], isRemoved: false };
      change.versions.push(version);
      if (corrected) Object.assign(change, { title: caption?.title ?? change.title, isRemoved: !!caption?.removes });
      changes.add(change);
      byCommit.set(checkpoint.commit, change);
    }
    return [...changes];
  }

  /** Returns the ids of the versions that are part of the app's changes. */
  versionIds(): Set<number> {
    return new Set(this.list().flatMap(({ versions }) => versions.map(({ id }) => id)));
  }

  /** Returns the versions that an undo takes out with this one. */
  correctionsOf(versionId: number): DescribedVersion[] {
    const change = this.list().find(({ id }) => id === versionId);
    return change?.versions.slice(1) ?? [];
  }

  undoneIds(): Set<number> {
    const removed = this.group(this.lineage()?.versions ?? []).filter(({ isRemoved }) => isRemoved);
    const ids = removed.flatMap(({ versions }) => versions.slice(0, -1).map(({ id }) => id));
    return undoneIn(this.deps.history.upTo()).union(new Set(ids));
  }

  /** Lists every version, with its place among the changes. */
  history(): Version[] {
    const { history } = this.deps;
    const undone = this.undoneIds();
    const subjects = new Map(history.upTo().map((version) => [version.id, this.describe(version).subject]));
    const changes = new Map(
      this.list().flatMap(({ versions, id, title }) => versions.map((version) => [version.id, { id, title }] as const)),
    );
    return history.all().map((version) => ({
      ...version,
      subject: subjects.get(version.id),
      change: changes.get(version.id),
      is_undone: (!version.set_aside && undone.has(version.id)) || undefined,
    }));
  }

  describe(version: OwnVersion): DescribedVersion {
    const { id, title, files, made_by, caption = {} } = version;
    const reply = this.deps.log.changeOf(id);
    const summary = reply ? splitNotes(reply).text : (caption.summary ?? "");
    const told = { ...version, summary, created_at: reply ? Date.parse(reply.created_at) : version.created_at };
    if (made_by !== "codex") return { ...told, subject: title };
    const request = reply ? this.requestBehind(reply.result?.message_id) : caption.request;
    // A correction's title is that of the whole change. With no reply, the request is all that is known.
    const named = caption.corrects ? undefined : caption.title;
    const subject = named ?? (summary ? subjectOf(withoutMarks(summary), files, request) : title);
    return { ...told, subject, request };
  }

  /** Returns a version for a session that has neither this log nor these pictures. */
  forElsewhere(version: StoredVersion): StoredVersion {
    const { request, summary } = this.describe(version);
    const { verdict, caption } = version;
    const tests = verdict?.tests?.map((test) => ({ ...test, steps: test.steps.map(({ text }) => ({ text })) }));
    return { ...version, caption: { ...caption, request, summary }, verdict: verdict && { ...verdict, tests } };
  }

  /** What a button says is not the user's purpose, so an answer leads back to the request that it is about. */
  private requestBehind(messageId = ""): string | undefined {
    const { log } = this.deps;
    let asked = log.byId(messageId);
    for (let count = 0; asked?.answers && count < MAX_ANSWERS_FOLLOWED; count++)
      asked = log.byId(log.byId(asked.answers)?.result?.message_id ?? "");
    return asked?.evidence ? undefined : asked?.content;
  }
}
