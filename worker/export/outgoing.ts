import type { Change, Changes, DescribedVersion } from "../changes/changes.ts";
import { jointVerdict } from "../changes/joint-verdict.ts";
import type { Lineage, OwnVersion } from "../changes/lineage.ts";
import type { Verdict } from "../protocol/api/verdicts.ts";
import { type Delta, deltaOf, type Selection } from "../protocol/host/exports.ts";
import type { VersionHistory } from "../storage/version-history.ts";
import { type ExportState, liveBranch } from "./state.ts";

const LACKS_TEAMS_COMMITS =
  "Your engineers' commits to the pull request are no longer in the app, and do not fit it as it is. Update from the repository first.";

/** A step adds these versions, or with `isRevert` takes them out. It has the id of the first. */
export type Step = { id: number; title: string; versions: DescribedVersion[]; isRevert: boolean };
export type OfferedChange = Step & { verdict: Verdict | undefined; isChosen: boolean; isSent: boolean };

/** This is what an export would send. `steps` lead there from what was last sent. */
export type Outgoing = {
  lineage: Lineage;
  offered: OfferedChange[];
  chosen: OfferedChange[];
  steps: Step[];
  selection: Selection;
  /** The files hold engineers' commits that belong to no pull request of this session. */
  hasEarlierTeamWork: boolean;
};

export type OutgoingSources = { changes: Pick<Changes, "group">; history: Pick<VersionHistory, "upTo" | "source"> };

const commitOf = ({ checkpoint }: OwnVersion) => checkpoint.commit;

export const commitsOf = (steps: Step[]) => steps.flatMap(({ versions }) => versions.map(commitOf));

export function deltasOf({ versions, isRevert }: Pick<Step, "versions" | "isRevert">): Delta[] {
  const deltas = versions.map((version) => ({ from: version.since ?? `${commitOf(version)}^`, to: commitOf(version) }));
  return isRevert ? deltas.map(({ from, to }) => ({ from: to, to: from })).reverse() : deltas;
}

/** Names a selection, so that a text or a review is known to be about it. */
export const keyOf = ({ head, edits }: Selection) => [head, ...edits.map(({ to }) => to)].join();

/** Returns the merged work that the lineage's base lacks. */
export const mergedSince = ({ base }: Lineage, { merged }: ExportState) =>
  merged.deltas.filter(({ seenAt }) => seenAt >= base.at);

/** Returns engineers' commits that the app has lost by going back. The repository must not lose them too. */
export function lackingIn(lineage: Lineage, state: ExportState, branch: ReturnType<typeof liveBranch>): string[] {
  const merged = mergedSince(lineage, state).flatMap(({ team }) => team);
  const all = new Set([...merged, ...(branch?.team ?? []).map(({ commit }) => commit)]);
  return [...all.difference(new Set(lineage.team))];
}

/** Returns the step that adds or reverts those of a change's versions that `isIn` names. */
function stepOf(change: Change, isIn: (commit: string) => boolean, isRevert: boolean): Step[] {
  const versions = change.versions.filter((version) => isIn(commitOf(version)));
  const [first] = versions;
  if (!first) return [];
  const isWhole = first.id === change.id;
  const title = isWhole ? change.title : first.subject;
  if (!isRevert && !change.isRemoved) return [{ id: first.id, title, versions, isRevert }];
  // A change that Codex has taken out again leaves nothing to send, unless it had been sent.
  if (!isRevert && isWhole) return [];
  return [{ id: first.id, title: `Revert “${isRevert ? title : change.title}”`, versions, isRevert }];
}

/** With `isWhole`, as for a patch, it is all the unmerged work, whatever was chosen or sent. */
export function outgoingOf(
  { changes, history }: OutgoingSources,
  lineage: Lineage,
  state: ExportState,
  { isWhole = false } = {},
): Outgoing {
  const all = history.upTo();
  const branch = isWhole ? undefined : liveBranch(state);
  const held = isWhole ? [] : state.draft.held;
  const inApp = changes.group(lineage.versions);
  const adding = (commits: Set<string>) =>
    inApp.flatMap((each) => stepOf(each, (commit) => commits.has(commit), false));
  const reverting = (commits: Set<string>) =>
    changes.group(all.filter((each) => commits.has(commitOf(each)))).flatMap((each) => stepOf(each, () => true, true));

  const merged = new Set(state.merged.commits);
  const present = new Set(lineage.versions.map(commitOf));
  const sent = new Set([...(branch?.sent.commits ?? []), ...(branch?.sent.reverts ?? [])]);
  const wentBack = all.findLast(
    ({ made_by, set_aside }) => !set_aside && (made_by === "undo" || made_by === "restore"),
  );
  const offered = [...reverting(merged.difference(present)), ...adding(present.difference(merged))].map((step) => ({
    ...step,
    verdict: step.isRevert ? wentBack?.verdict : jointVerdict(step.versions),
    isChosen: !held.includes(step.id),
    isSent: commitsOf([step]).some((commit) => sent.has(commit)),
  }));
  const chosen = offered.filter(({ isChosen }) => isChosen);

  const holding = (commits: string[], reverts: string[]) => merged.difference(new Set(reverts)).union(new Set(commits));
  const { true: reverts = [], false: additions = [] } = Object.groupBy(chosen, ({ isRevert }) => `${isRevert}`);
  const wanted = holding(commitsOf(additions), commitsOf(reverts));
  const there = holding(branch?.sent.commits ?? [], branch?.sent.reverts ?? []);

  // The newest version is taken out first, as the others do not build on it.
  const heldBack = offered
    .filter(({ isChosen }) => !isChosen)
    .flatMap(({ title, versions, isRevert }) => versions.map((version) => ({ title, version, isRevert })))
    .sort((a, b) => Number(a.isRevert) - Number(b.isRevert) || (a.version.id - b.version.id) * (a.isRevert ? 1 : -1))
    .flatMap(({ title, version, isRevert }) => {
      const whyNot = `Other work builds on “${title}”, so it cannot be held back alone. Send it too, or also hold back what came after it.`;
      return deltasOf({ versions: [version], isRevert: !isRevert }).map((delta) => ({ ...delta, whyNot }));
    });
  const lacking = lackingIn(lineage, state, branch);
  const ownTeam = [
    ...state.merged.deltas.flatMap(({ team }) => team),
    ...(branch?.team ?? []).map((each) => each.commit),
  ];
  return {
    lineage,
    offered,
    chosen,
    steps: [...reverting(there.difference(wanted)).reverse(), ...adding(wanted.difference(there))],
    hasEarlierTeamWork: lineage.team.some((commit) => !ownTeam.includes(commit)),
    selection: {
      head: lineage.head,
      base: lineage.base.commit,
      hasAncestry: history.source()?.kind === "git",
      merged: mergedSince(lineage, state).map(({ from, to, file }) => ({ from, to, file })),
      edits: [
        ...heldBack,
        ...lacking.map((commit) => ({ ...deltaOf(commit), whyNot: LACKS_TEAMS_COMMITS, isTeams: true })),
      ],
      synced: branch?.synced,
    },
  };
}
