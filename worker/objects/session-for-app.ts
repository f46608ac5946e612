import type { Standing } from "../apps/work.ts";
import { requireMaker, sessionNotFound } from "../db/sessions.ts";
import { traceLineage } from "../export/lineage.ts";
import { AppError } from "../protocol/errors.ts";
import { type Actor, Person, type Role, requireRole } from "../protocol/team.ts";
import { frameOf } from "../sockets/clients.ts";
import { roleNeededFor } from "../turns/permission.ts";
import type { SessionParts } from "./session-parts.ts";

export function workOf({ history, log, clients, sharing, pulls, app }: SessionParts): Standing {
  const versions = history.upTo();
  const lineage = traceLineage(versions);
  const ofApp = lineage?.project === app.link?.project ? lineage : undefined;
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

/** A copy from the app's import on belongs to the app too. */
export async function copyUpTo({ history, projects, app, info }: SessionParts, versionId: number, { role }: Actor) {
  const guidance = await app.guidance();
  const version = history.require(versionId);
  requireRole(role, roleNeededFor({ ...version, type: "restore", versionId }, history));
  const link = app.link && app.link.project <= versionId ? app.link : undefined;
  if (!link) requireRole(role, "owner");
  const versions = history.endingWith(versionId);
  return { template: info.template, versions, guidance, projects: projects.copyUpTo(versionId), app: link };
}

/** By default the current one. */
export async function versionOfApp({ history, app }: SessionParts, versionId = history.currentId()) {
  if (versionId === undefined)
    throw new AppError("conflict", "The project is still being set up. Try again in a moment.");
  const version = history.require(versionId);
  const appId = await app.idOf(history.projectOf(versionId));
  if (!appId) throw new AppError("conflict", `Version ${versionId} is not of an app. Importing a project makes one.`);
  return { appId, version };
}

/** Whose credentials the running turn uses. A turn from before they had authors is the session's maker's. */
export const actingUserId = async ({ queue, info }: SessionParts) =>
  queue.running()?.author?.id ?? (await requireMaker(info.id)).maker.id;

/** For the first version of a new change, or for the update that is running. */
export async function upstreamToken(session: SessionParts, url: string) {
  const { beginning, queue, updates, info } = session;
  if (beginning.isFetching(url)) return updates.tokenFor((await requireMaker(info.id)).maker.id, url);
  return queue.runningTask()?.type === "update" ? updates.tokenFor(await actingUserId(session), url) : undefined;
}
