import { createRoute } from "@hono/zod-openapi";
import * as z from "zod";
import { findReviewLink } from "../db/preview-grants.ts";
import { type AppContext, answers, createRouter, jsonBody, refusals } from "../http/router.ts";
import { throttleAddress } from "../http/throttle.ts";
import { previewOrigin } from "../lib/preview-addresses.ts";
import { PICTURE_TYPE } from "../protocol/api/pictures.ts";
import {
  Comment,
  Decisions,
  NewComment,
  NewDecision,
  NewReply,
  Review,
  ReviewedChange,
} from "../protocol/api/review.ts";
import { NewPreference, Offer, Side } from "../protocol/api/sites.ts";
import { AppError } from "../protocol/common/errors.ts";
import { offerFolder } from "../sites/addresses.ts";
import { imageResponse } from "../storage/blobs.ts";
import { facetOf } from "../storage/stubs.ts";

const tags = ["Review link"];
const params = z.object({ token: z.string().describe("The last part of the review link") });

/** The token is the only credential here. A revoked token gets the same answer as an unknown one. */
async function requireLink(c: AppContext) {
  const link = await findReviewLink(c.req.param("token") ?? "");
  if (!link) throw new AppError("not_found", "This review link has been turned off, or was not copied whole.");
  return link;
}

const ofReview = { tags, request: { params }, responses: answers(Review) };

async function reviewOf(c: AppContext, options: { start: boolean }) {
  const { label, sessionId } = await requireLink(c);
  return { preview_url: previewOrigin(label), ...(await facetOf(sessionId, "review").state(options)) };
}

const uncached = createRouter();

// Nothing is cached, so that a browser cannot show a review after its link is revoked.
uncached.use("/api/review/*", async (c, next) => {
  await next();
  c.header("cache-control", "no-store");
});

const ofOffer = { path: "/api/review/{token}/offer" as const, tags, request: { params }, responses: answers(Offer) };

/** Decoding drops the sessions' ids. */
async function offerOf(sessionId: string) {
  const offer = await facetOf(sessionId, "sites").offer(true);
  return Offer.parse(offer ?? { options: [], preferences: [] });
}

export const reviewerRoutes = uncached
  .openapi(
    createRoute({
      ...ofReview,
      method: "get",
      path: "/api/review/{token}",
      summary: "The state of a review. Asking wakes the session and keeps it awake",
    }),
    async (c) => c.json(await reviewOf(c, { start: false }), 200),
  )
  .openapi(
    createRoute({
      ...ofReview,
      method: "post",
      path: "/api/review/{token}/start",
      summary: "Start the app, if it is stopped",
    }),
    async (c) => c.json(await reviewOf(c, { start: true }), 200),
  )
  .openapi(
    createRoute({
      method: "get",
      path: "/api/review/{token}/changes",
      summary: "The changes since the last import, oldest first",
      tags,
      request: { params },
      responses: answers(z.array(ReviewedChange)),
    }),
    async (c) => {
      const { sessionId } = await requireLink(c);
      return c.json(await facetOf(sessionId, "review").changes(), 200);
    },
  )
  .openapi(
    createRoute({
      method: "get",
      path: "/api/review/{token}/changes/{v}/pictures/{picture_id}",
      summary: "A picture that a change names",
      tags,
      request: { params: params.extend({ v: z.coerce.number().int(), picture_id: z.string() }) },
      responses: { 200: { description: "A WebP image" }, ...refusals },
    }),
    async (c) => {
      const { sessionId } = await requireLink(c);
      const { v, picture_id } = c.req.valid("param");
      if (!(await facetOf(sessionId, "review").showsPicture(v, picture_id)))
        throw new AppError("not_found", "This version has no such picture.");
      return imageResponse(sessionId, { id: picture_id, parts: 1 }, PICTURE_TYPE);
    },
  )
  .openapi(
    createRoute({
      method: "get",
      path: "/api/review/{token}/comments",
      summary: "The comments that are not for the team alone, oldest first",
      tags,
      request: { params },
      responses: answers(z.array(Comment)),
    }),
    async (c) => {
      const { sessionId } = await requireLink(c);
      return c.json(await facetOf(sessionId, "review").comments("reviewer"), 200);
    },
  )
  .openapi(
    createRoute({
      method: "post",
      path: "/api/review/{token}/comments",
      summary: "Comment on a page, or on one of its elements",
      tags,
      request: { params, body: jsonBody(NewComment) },
      responses: answers(Comment),
    }),
    async (c) => {
      await throttleAddress(c, "comment");
      const { sessionId } = await requireLink(c);
      return c.json(await facetOf(sessionId, "review").addComment(c.req.valid("json"), "reviewer"), 200);
    },
  )
  .openapi(
    createRoute({
      method: "post",
      path: "/api/review/{token}/comments/{comment_id}/replies",
      summary: "Reply to a comment",
      tags,
      request: { params: params.extend({ comment_id: z.string() }), body: jsonBody(NewReply) },
      responses: answers(Comment),
    }),
    async (c) => {
      await throttleAddress(c, "comment");
      const { sessionId } = await requireLink(c);
      const { comment_id } = c.req.valid("param");
      return c.json(await facetOf(sessionId, "review").addReply(comment_id, c.req.valid("json"), "reviewer"), 200);
    },
  )
  .openapi(
    createRoute({
      method: "post",
      path: "/api/review/{token}/decisions",
      summary: "Approve a version, or ask for changes",
      tags,
      request: { params, body: jsonBody(NewDecision) },
      responses: answers(Decisions),
    }),
    async (c) => {
      await throttleAddress(c, "comment");
      const { sessionId } = await requireLink(c);
      return c.json(await facetOf(sessionId, "review").decide(c.req.valid("json"), "reviewer"), 200);
    },
  )
  .openapi(
    createRoute({ ...ofOffer, method: "get", summary: "The two versions to choose between, if any" }),
    async (c) => c.json(await offerOf((await requireLink(c)).sessionId), 200),
  )
  .openapi(
    createRoute({
      ...ofOffer,
      method: "post",
      summary: "Prefer one of them",
      request: { params, body: jsonBody(NewPreference) },
    }),
    async (c) => {
      await throttleAddress(c, "comment");
      const { sessionId } = await requireLink(c);
      await facetOf(sessionId, "sites").prefer(c.req.valid("json"));
      return c.json(await offerOf(sessionId), 200);
    },
  )
  .openapi(
    createRoute({
      method: "get",
      path: "/api/review/{token}/offer/{side}/picture",
      summary: "The picture of one that needs a server",
      tags,
      request: { params: params.extend({ side: Side }) },
      responses: { 200: { description: "A WebP image" }, ...refusals },
    }),
    async (c) => {
      const { sessionId } = await requireLink(c);
      const id = await facetOf(sessionId, "sites").offeredPicture(c.req.valid("param").side);
      if (!id) throw new AppError("not_found", "This version has no picture.");
      return imageResponse(offerFolder(sessionId), { id, parts: 1 }, PICTURE_TYPE);
    },
  );
