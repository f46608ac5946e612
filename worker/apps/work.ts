import { waitUntil } from "cloudflare:workers";
import type { Access } from "../db/access.ts";
import { presentSession } from "../db/sessions.ts";
import type { PullStatus } from "../export/pull-watch.ts";
import { waitAtMost } from "../lib/waiting.ts";
import type { Work } from "../protocol/api/apps.ts";
import type { Person } from "../protocol/api/team.ts";
import { appObject, facetOf, sessionObject } from "../storage/stubs.ts";
import { askForHead } from "./repository.ts";

/** A repository's answer that takes longer than this shows up in the next listing. */
const CATCH_UP_TIMEOUT_MS = 2_000;
const MAX_FILES_NAMED = 20;
/** Naming every overlap would make the list grow with the square of the sessions. */
const MAX_OVERLAPS_NAMED = 3;

/** A session's object reports this summary. `base` and `files` are set only for a session of an app. */
export type WorkSummary = Pick<Work, "thumbnail" | "is_running" | "is_working" | "is_published" | "decision"> & {
  authors: Person[];
  present: Person[];
  isShared: boolean;
  pull: PullStatus;
  base?: string | undefined;
  commits: string[];
  unmerged: string[];
  files: string[];
};

function stateOf({ pull, isShared }: WorkSummary): Work["state"] {
  if (pull === "merged") return "merged";
  if (pull === "open") return "pull_request_open";
  return isShared ? "in_review" : "draft";
}

/** Asks each repository for its head and its pull requests, unless that was done a moment ago. */
async function catchUp(userId: string, appIds: string[], sessionIds: string[]) {
  const asking = Promise.allSettled([
    ...appIds.map(async (id) => {
      const branch = await appObject(id).branchToAsk(userId);
      if (branch) await askForHead(id, branch, userId);
    }),
    ...sessionIds.map((id) => facetOf(id, "exports").watchPull(userId, "list")),
  ]);
  waitUntil(asking);
  await waitAtMost(CATCH_UP_TIMEOUT_MS, asking);
}

type SessionWork = Access & { summary: WorkSummary; files: Set<string> };

/** Returns a function that finds the first few sessions of the same app that change one of a session's files. */
function overlapFinder(all: SessionWork[]) {
  const keyOf = ({ session }: SessionWork, file: string) => `${session.appId} ${file}`;
  const uses = all.flatMap((work) => [...work.files].map((file) => ({ work, key: keyOf(work, file) })));
  const byFile = Map.groupBy(uses, ({ key }) => key);
  // A direction whose every change the other session has had is no rival of it.
  const isPartOf = (one: SessionWork, other: SessionWork) =>
    one.summary.unmerged.every((commit) => other.summary.commits.includes(commit));
  return (work: SessionWork): SessionWork[] => {
    const others = new Set<SessionWork>();
    for (const file of work.files) {
      for (const { work: other } of byFile.get(keyOf(work, file)) ?? []) {
        if (!isPartOf(work, other) && !isPartOf(other, work)) others.add(other);
        if (others.size === MAX_OVERLAPS_NAMED) return [...others];
      }
    }
    return [...others];
  };
}

export async function describeWork(userId: string, all: Access[]): Promise<Work[]> {
  const ofApps = all.flatMap(({ session: { id, appId } }) => (appId ? [{ id, appId }] : []));
  const appIds = [...new Set(ofApps.map(({ appId }) => appId))];
  await catchUp(
    userId,
    appIds,
    ofApps.map(({ id }) => id),
  );
  const latest = new Map(await Promise.all(appIds.map(async (id) => [id, await appObject(id).latest()] as const)));
  // A session that has just been deleted is left out.
  const asked = await Promise.allSettled(
    all.map(async (access) => {
      const summary: WorkSummary = await sessionObject(access.session.id).summariseWork();
      return { ...access, summary, files: new Set(summary.pull === "merged" ? [] : summary.files) };
    }),
  );
  const found = asked.flatMap((each) => (each.status === "fulfilled" ? [each.value] : []));
  const overlapsOf = overlapFinder(found);

  return found.map((work) => {
    const { session, role, summary, files } = work;
    const { thumbnail, is_running, is_working, is_published, decision, authors, present, base, commits, pull } =
      summary;
    const { head, zipBase } = latest.get(session.appId ?? "") ?? {};
    return {
      ...presentSession(session, role),
      state: stateOf(summary),
      thumbnail,
      is_running,
      is_working,
      is_published,
      decision,
      people: [...new Map([...authors, ...present].map((person) => [person.id, person])).values()].map((person) => ({
        ...person,
        is_here: present.some(({ id }) => id === person.id),
      })),
      is_behind: Boolean(head && base && head !== base && pull !== "merged"),
      newer_base: base && zipBase && !commits.includes(zipBase.checkpoint.commit) ? zipBase.title : null,
      overlaps: overlapsOf(work).map((other) => ({
        session_id: other.session.id,
        title: other.session.title,
        files: [...files.intersection(other.files)].slice(0, MAX_FILES_NAMED),
      })),
    };
  });
}
