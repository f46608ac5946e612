import type { Standing } from "../apps/work.ts";
import { requireMaker, sessionNotFound } from "../db/sessions.ts";
import { traceLineage } from "../export/lineage.ts";
import { AppError } from "../protocol/errors.ts";
import { type Actor, Person, type Role } from "../protocol/team.ts";
import { frameOf } from "../sockets/clients.ts";
import type { AppCopy } from "../storage/app-values.ts";
import type { SessionParts } from "./session-parts.ts";

export function workOf({ history, log, clients, sharing, pulls }: SessionParts): Standing {
  const versions = history.upTo();
  const ofApp = history.source() ? traceLineage(versions) : undefined;
  const { pull = "none", unmerged = [] } = ofApp ? pulls.standing(ofApp) : {};
  return {
    thumbnail: history.lastPicture(),
    authors: [...versions.flatMap(({ author }) => (author ? Person.parse(author) : [])), ...log.authors()],
    present: clients.present(),
    isShared: sharing.token !== undefined,
    pull,
    base: ofApp?.base,
    files: [...new Set(unmerged.flatMap(({ files }) => files))],
  };
}

/** Null is for someone who is no longer a member. */
export async function enforceRole(
  { clients, inbox, sharing, copies }: SessionParts,
  userId: string,
  role: Role | null,
  endedLabel?: string,
) {
  const isOutdated = ({ id, role: admitted }: Actor) =>
    id === userId && (admitted !== role || endedLabel !== undefined);
  clients.disconnect(role ? undefined : sessionNotFound(), ({ actor }) => isOutdated(actor));
  inbox.enforceRole(userId, role);
  if (endedLabel) sharing.end(endedLabel);
  if (!role) await copies.closeAddresses();
}

/** For when a member leaves, who may have copied it. False if the session has no link. */
export async function replaceReviewLink({ sharing, offers, log, clients }: SessionParts, leaver: string) {
  if (!(await sharing.replace())) return false;
  await offers.replaceAddresses();
  const content = `The review link was replaced, because ${leaver} is no longer a member and may have had it. Reviewers need the new one, which is under Share.`;
  clients.toChat(frameOf(log.append({ role: "system", content })));
  return true;
}

/** A fork shares an imported app, and gets its own copy of the starter's or the demo's settings. */
export async function copyUpTo({ history, app, info }: SessionParts, versionId: number) {
  history.require(versionId);
  const isImported = history.source() !== null;
  const copy: AppCopy | undefined = isImported ? undefined : await (await app.object()).copy();
  return {
    template: info.template,
    versions: history.endingWith(versionId),
    appId: isImported ? await app.id() : undefined,
    app: copy,
  };
}

/** By default the current one. */
export async function versionOfApp({ history, app }: SessionParts, versionId = history.currentId()) {
  if (versionId === undefined)
    throw new AppError("conflict", "The project is still being set up. Try again in a moment.");
  const version = history.require(versionId);
  if (!history.source())
    throw new AppError("conflict", `Version ${versionId} is not of an app. Importing a project makes one.`);
  return { appId: await app.id(), version };
}

/** The token for an import, for the first version of a new change, or for the update that is running. */
export async function upstreamToken({ beginning, importing, queue, updates, info }: SessionParts, url: string) {
  if (beginning.isFetching(url)) return updates.tokenFor((await requireMaker(info.id)).maker.id, url);
  const author = queue.runningTask()?.type === "update" ? queue.running()?.author : undefined;
  return author ? updates.tokenFor(author.id, url) : importing.tokenFor(url);
}
