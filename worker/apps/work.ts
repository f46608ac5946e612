import { waitUntil } from "cloudflare:workers";
import type { Access } from "../db/access.ts";
import { presentSession } from "../db/sessions.ts";
import type { PullStanding } from "../export/pull-watch.ts";
import { waitAtMost } from "../lib/waiting.ts";
import type { Work } from "../protocol/apps.ts";
import type { Person } from "../protocol/team.ts";
import { appObject, sessionObject } from "../storage/stubs.ts";
import { askForHead } from "./repository.ts";

/** A slower answer from a repository shows in the next listing. */
const PATIENCE_MS = 2_000;
const MAX_FILES_NAMED = 20;

/** What a session's object says of itself. `base` and `files` are set while it is at its app's project. */
export type Standing = Pick<Work, "thumbnail"> & {
  authors: Person[];
  present: Person[];
  isShared: boolean;
  pull: PullStanding;
  base?: string | undefined;
  files: string[];
};

function stateOf({ pull, isShared }: Standing): Work["state"] {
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
    ...sessionIds.map((id) => sessionObject(id).watchPull(userId, "list")),
  ]);
  waitUntil(asking);
  await waitAtMost(PATIENCE_MS, asking);
}

export async function describeWork(userId: string, all: Access[]): Promise<Work[]> {
  const ofApps = all.flatMap(({ session: { id, appId } }) => (appId ? [{ id, appId }] : []));
  const appIds = [...new Set(ofApps.map(({ appId }) => appId))];
  await catchUp(
    userId,
    appIds,
    ofApps.map(({ id }) => id),
  );
  const heads = new Map<string | null, string | null>(
    await Promise.all(appIds.map(async (id) => [id, await appObject(id).head()] as const)),
  );
  // One that has just been deleted is left out.
  const asked = await Promise.allSettled(
    all.map(async (access) => {
      const standing: Standing = await sessionObject(access.session.id).standing();
      return { ...access, standing, files: new Set(standing.pull === "merged" ? [] : standing.files) };
    }),
  );
  const found = asked.flatMap((each) => (each.status === "fulfilled" ? [each.value] : []));

  return found.map(({ session, role, standing, files }) => {
    const { thumbnail, authors, present, base, pull } = standing;
    const head = heads.get(session.appId);
    const siblings = found.filter(
      (other) => session.appId && other.session.appId === session.appId && other.session !== session,
    );
    return {
      ...presentSession(session, role),
      state: stateOf(standing),
      thumbnail,
      people: [...new Map([...authors, ...present].map((person) => [person.id, person])).values()].map((person) => ({
        ...person,
        is_here: present.some(({ id }) => id === person.id),
      })),
      is_behind: Boolean(head && base && head !== base && pull !== "merged"),
      overlaps: siblings.flatMap((other) => {
        const shared = [...files].filter((file) => other.files.has(file)).slice(0, MAX_FILES_NAMED);
        return shared.length > 0 ? [{ session_id: other.session.id, title: other.session.title, files: shared }] : [];
      }),
    };
  });
}
