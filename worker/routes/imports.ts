import * as z from "zod";
import { requireAccess } from "../apps/access.ts";
import { presentStatus } from "../db/access.ts";
import { gitHubSite } from "../export/github.ts";
import { importTokenFor } from "../export/github-tokens.ts";
import { health } from "../host/client.ts";
import { needsRole, sessionParams } from "../http/guards.ts";
import { type AppContext, accepts, createRouter, limitJson } from "../http/router.ts";
import { throttleAddress } from "../http/throttle.ts";
import { limitedBody } from "../http/uploads.ts";
import { waitForTurn } from "../http/wait-for-turn.ts";
import { parseGitAddress } from "../projects/git-address.ts";
import { ServerStatus } from "../protocol/api/preview.ts";
import { GitImportRequest, ImportOptions } from "../protocol/api/projects.ts";
import { NEW_CHANGE_TITLE } from "../protocol/api/sessions.ts";
import { AppError, decodeInput, decodeJson } from "../protocol/common/errors.ts";
import { MAX_ZIP_BYTES } from "../protocol/common/limits.ts";
import { DISK_FULL } from "../protocol/host/calls.ts";
import type { ImportRequest } from "../protocol/host/turns.ts";
import { createSession, deleteSession } from "../sessions/lifecycle.ts";
import { deleteBlob, storeBlob } from "../storage/blobs.ts";
import { appObject, facetOf } from "../storage/stubs.ts";

// Windows gives a zip a different MIME type.
const ZIP_TYPES = /^application\/(zip|x-zip-compressed|octet-stream)\b/i;

const zipTooLarge = () =>
  new AppError(
    "too_large",
    `The zip is larger than ${MAX_ZIP_BYTES / 2 ** 20} MB. Leave out node_modules and large media.`,
  );

/** Starts the import in the given session, and returns its turn's id. */
type Importer = (sessionId: string) => Promise<string>;

async function zipImporter(c: AppContext): Promise<Importer> {
  const { file_name: fileName, as_base } = decodeInput(ImportOptions, c.req.query());
  if (!c.req.raw.body) throw new AppError("invalid_input", "body: The zip is empty.");
  const appId = (as_base && c.var.session.appId) || undefined;
  const app = appId ? await appObject(appId).readSettings() : undefined;
  if (as_base && app?.source?.kind !== "zip")
    throw new AppError("conflict", "as_base: Only an app that came as a zip can take a newer zip as its base.");
  // An app with its own start command may be of a kind that is not detected.
  const needsApp = app && app.open.start_command === null;
  const body = limitedBody(c.req.raw, MAX_ZIP_BYTES, zipTooLarge);
  return async (id) => {
    const file = await storeBlob(id, body);
    try {
      const request = { kind: "zip", file, fileName } as const;
      return await facetOf(id, "chat").startImport(c.var.actor, { type: "import", request, appId, needsApp });
    } catch (error) {
      await deleteBlob(id, file);
      throw error;
    }
  };
}

async function gitImporter(c: AppContext): Promise<Importer> {
  await limitJson(c, async () => {});
  const { git_url, branch, root, token } = decodeJson(GitImportRequest, await c.req.text());
  const { url, treePath, token: pastedToken } = parseGitAddress(git_url, gitHubSite());
  const request: ImportRequest = { kind: "git", url, treePath, branch: branch || undefined, root: root || undefined };
  const usedToken = token || pastedToken || (await importTokenFor(c.var.actor.id, url));
  const appId = c.var.session.appId ?? undefined;
  return (id) => facetOf(id, "chat").startImport(c.var.actor, { type: "import", request, appId }, usedToken);
}

async function importInto(sessionId: string, start: Importer) {
  const hasEnded = await waitForTurn(sessionId, await start(sessionId));
  // Asking for the app waits until the import has reached it. After a failure, the session's alarm tries again.
  if (hasEnded) await Promise.allSettled([facetOf(sessionId, "app").id()]);
  const status = await facetOf(sessionId, "server").status("list");
  if (status.import_error) throw new AppError("import_refused", status.import_error);
  return status;
}

async function importIntoNewSession(c: AppContext, start: Importer) {
  const { file_name: fileName } = decodeInput(ImportOptions, c.req.query());
  await throttleAddress(c, "session");
  const details = {
    userId: c.var.actor.id,
    title: NEW_CHANGE_TITLE,
    description: fileName ? `Imported from ${fileName}` : null,
    demoId: null,
  };
  const { id } = await createSession(details, "react-starter");
  return importInto(id, start).catch(async (error) => {
    // The caller never learns of this session, so it is deleted, unless the import has already reached it.
    if (await facetOf(id, "chat").isBlank()) await deleteSession(id);
    throw error;
  });
}

export const importRoutes = createRouter();

importRoutes.on("POST", ["/api/projects/import/:id"], ...needsRole("owner").middleware, async (c) => {
  const { id } = c.var.session;
  // On a local install, the upload itself would use up the remaining disk space.
  if ((await health()).host.disk_full) throw new AppError("import_refused", DISK_FULL);
  const start = await (ZIP_TYPES.test(c.req.header("content-type") ?? "") ? zipImporter(c) : gitImporter(c));
  const status = await ((await facetOf(id, "chat").isBlank()) ? importInto(id, start) : importIntoNewSession(c, start));
  return c.json(await presentStatus(await requireAccess(c.var.actor.id, status.session_id, "viewer"), status), 202);
});

importRoutes.openAPIRegistry.registerPath({
  method: "post",
  path: "/api/projects/import/{id}",
  summary: "Import a zip or a git repository. Progress shows in the server status",
  description:
    "For owners. A session that has an import or a request stays as it is, and `session_id` names a new one.",
  tags: ["Projects"],
  security: needsRole("owner").security,
  request: {
    params: sessionParams,
    query: ImportOptions,
    body: {
      content: {
        "application/json": { schema: GitImportRequest },
        "application/zip": { schema: z.string().meta({ format: "binary" }) },
      },
    },
  },
  responses: accepts(ServerStatus),
});
