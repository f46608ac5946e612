import type { HostLink } from "../host/host-link.ts";
import type { CheckRun } from "../protocol/api/project-checks.ts";
import { isChange } from "../protocol/api/sessions.ts";
import { type RevisedCheck, type Verdict, VersionCheck } from "../protocol/api/verdicts.ts";
import { displayStatus } from "../protocol/common/verdict-text.ts";
import type { HostEvent } from "../protocol/host/frames.ts";
import type { TurnOutcome } from "../protocol/host/turns.ts";
import type { MessageLog } from "../storage/message-log.ts";
import type { TurnQueue } from "../storage/turn-queue.ts";
import type { VersionHistory } from "../storage/version-history.ts";

const NO_CHECK: Verdict = { status: "not_checked", pages: [], repairs: 0 };

type CheckEvent = Extract<HostEvent, { type: "check_continued" | "error_seen" }>;

type Deps = {
  history: VersionHistory;
  queue: Pick<TurnQueue, "running">;
  link: Pick<HostLink, "send">;
  log: Pick<MessageLog, "lastSeq">;
};

function withError(verdict: Verdict, later_error: string | undefined): Verdict {
  return { ...verdict, later_error, status: displayStatus({ ...verdict, later_error }) };
}

function applyCheckEvent({ verdict = NO_CHECK, pictures }: VersionCheck, news: CheckEvent): VersionCheck {
  if (news.type === "error_seen") return { verdict: withError(verdict, verdict.later_error ?? news.message), pictures };
  const joined = [...new Map([...(pictures ?? []), ...news.pictures].map((page) => [page.after, page])).values()];
  return {
    // An error that the owner hit meanwhile is kept, because checking more pages does not disprove it.
    verdict: withError(news.verdict, verdict.later_error ?? news.verdict.later_error),
    pictures: joined.length > 0 ? joined : pictures,
  };
}

const showChange = (pictures: VersionCheck["pictures"] = []) => pictures.some(({ regions }) => regions.length > 0);

/** Decoding puts the fields in a fixed order, so that the texts can be compared. */
const asText = (check: VersionCheck) => JSON.stringify(VersionCheck.parse(check));

const isUnfinished = ({ status }: CheckRun) => status === "running";

/** Records check results that arrive after a version's reply. Methods return the revision to broadcast, if any. */
export class CheckUpdates {
  constructor(private readonly deps: Deps) {}

  onEvent(news: CheckEvent): RevisedCheck | undefined {
    const versionId = this.deps.history.idOfCommit(news.commit);
    return versionId === undefined ? undefined : this.revise(versionId, (known) => applyCheckEvent(known, news));
  }

  /** A check that already failed in an earlier version is attributed to that version. */
  onRuns({ commit, runs }: Extract<HostEvent, { type: "checks_run" }>): RevisedCheck | undefined {
    const { history } = this.deps;
    const versionId = history.currentId();
    if (!versionId || history.require(versionId).commit !== commit) return undefined;
    const project_checks = runs.map((run) => {
      const last = run.status === "failed" ? history.lastRunBefore(versionId, run) : undefined;
      return last?.status === "failed" ? { ...run, since_version: last.since ?? last.id } : run;
    });
    return this.revise(versionId, () => ({ project_checks }));
  }

  /** Has the host run the project's own checks on the current version, unless they have already finished. */
  askForRuns(evenIfFinished = false) {
    const { history, queue, link } = this.deps;
    const versionId = history.currentId();
    if (!versionId || queue.running()) return;
    const version = history.require(versionId);
    const isDue = evenIfFinished || (version.project_checks?.some(isUnfinished) ?? true);
    if (isDue && isChange(version)) link.send({ type: "run_checks", commit: version.commit });
  }

  /** Marks an older version's unfinished checks as not run, because only the current version's checks run. */
  abandonRuns(versionId: number) {
    return this.revise(versionId, ({ project_checks }) => ({
      project_checks: project_checks?.map((run) =>
        isUnfinished(run) ? { ...run, status: "not_run", note: "a newer version came first" } : run,
      ),
    }));
  }

  /**
   * Replaces a verdict but keeps its repair count, which tells how the version was made. Pictures that show the change
   * are kept too, since a later check cannot picture the app as it was before.
   */
  replace(versionId: number, { verdict, pictures }: Extract<TurnOutcome, { kind: "checked" }>) {
    return this.revise(versionId, (known) => ({
      verdict: { ...verdict, repairs: known.verdict?.repairs ?? 0 },
      pictures: !pictures?.length || (showChange(known.pictures) && !showChange(pictures)) ? known.pictures : pictures,
    }));
  }

  private revise(versionId: number, change: (known: VersionCheck) => VersionCheck) {
    const { history, log } = this.deps;
    const known = history.checkOf(versionId) ?? {};
    const next = { ...known, ...change(known) };
    return asText(next) === asText(known) ? undefined : history.reviseCheck(versionId, next, log.lastSeq());
  }
}
