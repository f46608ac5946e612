import * as z from "zod";
import { asSeenWith } from "../db/access.ts";
import { importTokenFor } from "../export/github-tokens.ts";
import { health } from "../host/client.ts";
import { needsRole, sessionParams } from "../http/guards.ts";
import { type AppContext, accepts, createRouter, limitJson } from "../http/router.ts";
import { limitedBody } from "../http/uploads.ts";
import { waitForTurn } from "../http/wait-for-turn.ts";
import { parseGitAddress } from "../projects/git-address.ts";
import { AppError, decodeJson } from "../protocol/errors.ts";
import { DISK_FULL } from "../protocol/host.ts";
import { MAX_ZIP_BYTES } from "../protocol/limits.ts";
import { ServerStatus } from "../protocol/preview.ts";
import { GitImportRequest } from "../protocol/projects.ts";
import type { ImportRequest } from "../protocol/turns.ts";
import { deleteBlob, storeBlob } from "../storage/blobs.ts";
import { sessionObject } from "../storage/stubs.ts";

// Windows names a zip differently.
const ZIP_TYPES = /^application\/(zip|x-zip-compressed|octet-stream)\b/i;

const zipTooLarge = () =>
  new AppError(
    "too_large",
    `The zip is larger than ${MAX_ZIP_BYTES / 2 ** 20} MB. Leave out node_modules and large media.`,
  );

async function importZip(c: AppContext): Promise<string> {
  const { id } = c.var.session;
  if (!c.req.raw.body) throw new AppError("invalid_input", "body: The zip is empty.");
  const file = await storeBlob(id, limitedBody(c.req.raw, MAX_ZIP_BYTES, zipTooLarge));
  try {
    return await sessionObject(id).startImport(c.var.actor, { kind: "zip", file });
  } catch (error) {
    await deleteBlob(id, file);
    throw error;
  }
}

async function importFromGit(c: AppContext): Promise<string> {
  await limitJson(c, async () => {});
  const { git_url, branch, root, token } = decodeJson(GitImportRequest, await c.req.text());
  const { url, treePath, token: pastedToken } = parseGitAddress(git_url);
  const request: ImportRequest = { kind: "git", url, treePath, branch: branch || undefined, root: root || undefined };
  const usedToken = token || pastedToken || (await importTokenFor(c.var.actor.id, url));
  return sessionObject(c.var.session.id).startImport(c.var.actor, request, usedToken);
}

export const importRoutes = createRouter();

importRoutes.on("POST", ["/api/projects/import/:id"], ...needsRole("owner").middleware, async (c) => {
  const { id } = c.var.session;
  // On one computer, the upload itself would take the last of the space.
  if ((await health()).host.disk_full) throw new AppError("import_refused", DISK_FULL);
  const turnId = await (ZIP_TYPES.test(c.req.header("content-type") ?? "") ? importZip(c) : importFromGit(c));
  await waitForTurn(id, turnId);
  const status = await sessionObject(id).serverStatus("list");
  if (status.import_error) throw new AppError("import_refused", status.import_error);
  return c.json(await asSeenWith(c.var.access, status), 202);
});

importRoutes.openAPIRegistry.registerPath({
  method: "post",
  path: "/api/projects/import/{id}",
  summary: "Replace the project with a zip or a git repository, as a new version. Progress shows in the server status",
  tags: ["Projects"],
  security: needsRole("owner").security,
  request: {
    params: sessionParams,
    body: {
      content: {
        "application/json": { schema: GitImportRequest },
        "application/zip": { schema: z.string().meta({ format: "binary" }) },
      },
    },
  },
  responses: accepts(ServerStatus),
});
