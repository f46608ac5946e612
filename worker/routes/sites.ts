import { createRoute } from "@hono/zod-openapi";
import * as z from "zod";
import { requireAccess } from "../apps/access.ts";
import { needsRole, sessionParams, versionParams } from "../http/guards.ts";
import { type AppContext, accepts, answers, createRouter, jsonBody } from "../http/router.ts";
import { VersionAction } from "../protocol/api/sessions.ts";
import { Copy, FileChoices, OwnOffer, Publication, VersionRef } from "../protocol/api/sites.ts";
import { copyBlob, deleteBlob } from "../storage/blobs.ts";
import { facetOf } from "../storage/stubs.ts";

const forEditors = { tags: ["Publishing"], ...needsRole("editor"), request: { params: sessionParams } };
const forMembers = { ...forEditors, ...needsRole("viewer") };
const ofPublication = { path: "/api/sessions/{id}/publication" as const, responses: answers(Publication) };
const ofOffer = { ...forEditors, path: "/api/sessions/{id}/review/offer" as const, responses: answers(OwnOffer) };

const hasGuestLimits = (c: AppContext) => c.var.caller.user.userType !== "connected";
const ownOffer = async (c: AppContext) => ({ offer: await facetOf(c.var.session.id, "sites").offer(false) });

/** Like the server's log, a build's output is for editors. */
const asShownTo = <Build extends Copy | Publication>(c: AppContext, build: Build): Build =>
  c.var.actor.role === "viewer" ? { ...build, output: undefined, variables: undefined, first_page: undefined } : build;

export const siteRoutes = createRouter()
  .openapi(
    createRoute({
      ...forEditors,
      method: "post",
      path: "/api/sessions/{id}/versions/{v}/publish",
      summary: "Build a version and put it up. A long build is a 202, and an app that needs a server a 409",
      request: { params: versionParams },
      responses: { ...answers(Publication), ...accepts(Publication) },
    }),
    async (c) => {
      const { v } = c.req.valid("param");
      const publication = await facetOf(c.var.session.id, "sites").publish(c.var.actor.id, v, hasGuestLimits(c));
      return publication.status === "building" ? c.json(publication, 202) : c.json(publication, 200);
    },
  )
  .openapi(
    createRoute({
      ...forEditors,
      ...ofPublication,
      method: "put",
      path: "/api/sessions/{id}/publication/files",
      summary: "Choose files to add or keep back. It takes effect when a version is next published",
      request: { params: sessionParams, body: jsonBody(FileChoices) },
    }),
    async (c) => c.json(await facetOf(c.var.session.id, "sites").chooseFiles(c.req.valid("json")), 200),
  )
  .openapi(createRoute({ ...forMembers, ...ofPublication, method: "get", summary: "What is published" }), async (c) =>
    c.json(asShownTo(c, await facetOf(c.var.session.id, "sites").publication()), 200),
  )
  .openapi(
    createRoute({
      ...forEditors,
      ...ofPublication,
      method: "delete",
      summary: "Take it down. Publishing again gives a new address, unless this one is kept",
      request: { params: sessionParams, query: z.object({ keep_address: z.stringbool().optional() }) },
    }),
    async (c) => {
      const keepAddress = c.req.valid("query").keep_address === true;
      return c.json(await facetOf(c.var.session.id, "sites").unpublish(c.var.actor.id, { keepAddress }), 200);
    },
  )
  .openapi(
    createRoute({
      ...forMembers,
      method: "post",
      path: "/api/sessions/{id}/versions/{v}/copy",
      summary: "Open a version without restoring it. Ask again while it is building",
      request: { params: versionParams },
      responses: answers(Copy),
    }),
    async (c) => {
      const copy = await facetOf(c.var.session.id, "sites").copy(c.req.valid("param").v, hasGuestLimits(c));
      return c.json(asShownTo(c, copy), 200);
    },
  )
  .openapi(
    createRoute({ ...ofOffer, method: "get", summary: "What the review link offers, and who prefers which" }),
    async (c) => c.json(await ownOffer(c), 200),
  )
  .openapi(
    createRoute({
      ...ofOffer,
      method: "put",
      summary:
        "Have the review link offer two versions, of this or other sessions. It makes the link, if there is none",
      request: { params: sessionParams, body: jsonBody(z.object({ versions: z.array(VersionRef).length(2) })) },
    }),
    async (c) => {
      const options = await Promise.all(
        c.req.valid("json").versions.map(async ({ session_id, version_id }) => {
          await requireAccess(c.var.actor.id, session_id, "editor");
          return facetOf(session_id, "sites").option(version_id, hasGuestLimits(c));
        }),
      );
      await facetOf(c.var.session.id, "sites").setOffer(c.var.actor.id, options);
      return c.json(await ownOffer(c), 200);
    },
  )
  .openapi(createRoute({ ...ofOffer, method: "delete", summary: "End the offer, with its preferences" }), async (c) => {
    await facetOf(c.var.session.id, "sites").setOffer(c.var.actor.id, []);
    return c.json({ offer: null }, 200);
  })
  .openapi(
    createRoute({
      ...forEditors,
      method: "post",
      path: "/api/sessions/{id}/versions",
      summary: "Make the app what a version of this or another direction is, as a checked turn",
      request: { params: sessionParams, body: jsonBody(VersionRef) },
      responses: accepts(VersionAction),
    }),
    async (c) => {
      const { session, actor } = c.var;
      const { session_id: fromId, version_id } = c.req.valid("json");
      if (fromId === session.id)
        return c.json(
          { message: (await facetOf(fromId, "versions").actOnVersion(actor, "restore", version_id, {})).message },
          202,
        );
      const from = (await requireAccess(actor.id, fromId, "editor")).session;
      const base = await facetOf(session.id, "versions").baseCommit();
      const direction = await facetOf(fromId, "versions").offerDirection(version_id, base);
      const { checkpoint } = direction;
      await copyBlob(fromId, session.id, checkpoint.bundle).finally(() => deleteBlob(fromId, checkpoint.bundle));
      const content = `Use version ${version_id} of “${from.title}”`;
      const message = await facetOf(session.id, "versions").adopt(actor, content, direction);
      return c.json({ message }, 202);
    },
  );
