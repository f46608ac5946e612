import { createRoute } from "@hono/zod-openapi";
import * as z from "zod";
import { audit } from "../db/audit-log.ts";
import { needsRole, sessionParams, versionParams } from "../http/guards.ts";
import { type AppContext, answers, createRouter, jsonBody, refusals } from "../http/router.ts";
import { isLocalInstall, settings } from "../lib/settings.ts";
import {
  ChangeText,
  ChangeToShare,
  Comment,
  Decisions,
  MAX_NAME_CHARS,
  MemberComment,
  NewDecision,
  NewReply,
  ReviewLink,
  ReviewSettings,
} from "../protocol/api/review.ts";
import { Success } from "../protocol/api/sessions.ts";
import { reviewFile } from "../review/review-file.ts";
import { type Facet, facetOf } from "../storage/stubs.ts";

const ofSession = { tags: ["Sharing"], ...needsRole("editor"), request: { params: sessionParams } };
const forViewers = { ...ofSession, ...needsRole("viewer") };
const ofComment = { ...ofSession, request: { params: sessionParams.extend({ comment_id: z.string() }) } };
const ofLink = { ...ofSession, path: "/api/sessions/{id}/review" as const, responses: answers(ReviewLink) };

const nameOf = (c: AppContext) => c.var.actor.name.slice(0, MAX_NAME_CHARS).toWellFormed();

async function linkAfter(c: AppContext, change?: (review: Facet<"review">) => Promise<unknown>): Promise<ReviewLink> {
  const review = facetOf(c.var.session.id, "review");
  await change?.(review);
  const { token, ...rest } = await review.link();
  const url = token ? new URL(`/review/${token}`, settings().PUBLIC_URL).href : null;
  return { ...rest, url, local_only: isLocalInstall() };
}

const ofChanges = {
  ...ofSession,
  path: "/api/sessions/{id}/review/changes" as const,
  responses: answers(z.array(ChangeToShare)),
};

const ofDecisions = { ...forViewers, path: "/api/sessions/{id}/decisions" as const, responses: answers(Decisions) };

export const memberReviewRoutes = createRouter()
  .openapi(createRoute({ ...ofLink, method: "get", summary: "The session's review link" }), async (c) =>
    c.json(await linkAfter(c), 200),
  )
  .openapi(
    createRoute({
      ...ofLink,
      method: "post",
      summary: "Make a review link, unless there is one. It shows the texts of the changes so far",
      request: {
        params: sessionParams,
        query: z.object({ seen: z.coerce.number().int().optional().describe("The last version whose text is shown") }),
      },
    }),
    async (c) => c.json(await linkAfter(c, (review) => review.share(c.var.actor.id, c.req.valid("query").seen)), 200),
  )
  .openapi(
    createRoute({ ...ofChanges, method: "get", summary: "The changes as reviewers get them, oldest first" }),
    async (c) => c.json(await facetOf(c.var.session.id, "review").changesToShare(), 200),
  )
  .openapi(
    createRoute({
      ...ofChanges,
      method: "put",
      path: "/api/sessions/{id}/review/changes/{v}",
      summary: "Edit, show or hide the text of a change",
      request: { params: versionParams, body: jsonBody(ChangeText) },
    }),
    async (c) => {
      const { id, v } = c.req.valid("param");
      return c.json(await facetOf(id, "review").chooseText(v, c.req.valid("json")), 200);
    },
  )
  .openapi(
    createRoute({
      ...ofLink,
      method: "put",
      summary: "Change what reviewers are shown",
      request: { params: sessionParams, body: jsonBody(ReviewSettings.partial()) },
    }),
    async (c) => c.json(await linkAfter(c, (review) => review.changeSettings(c.var.actor, c.req.valid("json"))), 200),
  )
  .openapi(createRoute({ ...ofLink, method: "delete", summary: "Revoke the review link. Comments stay" }), async (c) =>
    c.json(await linkAfter(c, (review) => review.revoke(c.var.actor.id)), 200),
  )
  .openapi(
    createRoute({
      ...forViewers,
      method: "get",
      path: "/api/sessions/{id}/review/file",
      summary: "What reviewers get of the changes, pictures and comments, as one file",
      responses: { 200: { description: "An HTML file that needs nothing else" }, ...refusals },
    }),
    async (c) => {
      const review = facetOf(c.var.session.id, "review");
      const [changes, comments, decided, { title, introduction }] = await Promise.all([
        review.changes(),
        review.comments("reviewer"),
        review.decisions("reviewer"),
        review.link(),
      ]);
      await audit({ sessionId: c.var.session.id }, c.var.actor.id, "share", "downloaded the review as a file");
      return reviewFile(c.var.session.id, { title, changes, comments, introduction, ...decided });
    },
  )
  .openapi(
    createRoute({
      ...forViewers,
      method: "get",
      path: "/api/sessions/{id}/comments",
      summary: "The reviewers' and members' comments, oldest first",
      responses: answers(z.array(Comment)),
    }),
    async (c) => c.json(await facetOf(c.var.session.id, "review").comments("member"), 200),
  )
  .openapi(
    createRoute({
      ...forViewers,
      method: "post",
      path: "/api/sessions/{id}/comments",
      summary: "Comment on a page, or on one of its elements, under your own name",
      request: { params: sessionParams, body: jsonBody(MemberComment) },
      responses: answers(Comment),
    }),
    async (c) => {
      const { for_reviewers, ...written } = c.req.valid("json");
      const comment = { ...written, name: nameOf(c), team_only: !for_reviewers || undefined };
      return c.json(await facetOf(c.var.session.id, "review").addComment(comment, "member"), 200);
    },
  )
  .openapi(
    createRoute({
      ...ofComment,
      method: "put",
      path: "/api/sessions/{id}/comments/{comment_id}",
      summary: "Resolve or reopen a comment",
      request: { ...ofComment.request, body: jsonBody(Comment.pick({ resolved: true })) },
      responses: answers(Comment),
    }),
    async (c) => {
      const { id, comment_id } = c.req.valid("param");
      const { resolved } = c.req.valid("json");
      return c.json(await facetOf(id, "review").resolveComment(comment_id, resolved), 200);
    },
  )
  .openapi(
    createRoute({
      ...ofComment,
      method: "delete",
      path: "/api/sessions/{id}/comments/{comment_id}",
      summary: "Delete a comment",
      responses: answers(Success),
    }),
    async (c) => {
      await facetOf(c.var.session.id, "review").deleteComment(c.req.valid("param").comment_id);
      return c.json({ success: true }, 200);
    },
  )
  .openapi(
    createRoute({
      ...ofComment,
      method: "post",
      path: "/api/sessions/{id}/comments/{comment_id}/send",
      summary: "Send a comment to Codex as a message that quotes it, unless it is `sent` already",
      responses: answers(Comment),
    }),
    async (c) =>
      c.json(await facetOf(c.var.session.id, "review").sendToCodex(c.var.actor, c.req.valid("param").comment_id), 200),
  )
  .openapi(
    createRoute({
      ...forViewers,
      method: "post",
      path: "/api/sessions/{id}/comments/{comment_id}/replies",
      summary: "Reply to a comment, under your own name. Whoever can read the comment reads the reply",
      request: { ...ofComment.request, body: jsonBody(NewReply.omit({ name: true })) },
      responses: answers(Comment),
    }),
    async (c) => {
      const { id, comment_id } = c.req.valid("param");
      const reply = { ...c.req.valid("json"), name: nameOf(c) };
      return c.json(await facetOf(id, "review").addReply(comment_id, reply, "member"), 200);
    },
  )
  .openapi(
    createRoute({ ...ofDecisions, method: "get", summary: "Who has approved, or asked for changes" }),
    async (c) => c.json(await facetOf(c.var.session.id, "review").decisions("member"), 200),
  )
  .openapi(
    createRoute({
      ...ofDecisions,
      method: "post",
      summary: "Approve a version or ask for changes, under your own name",
      request: { params: sessionParams, body: jsonBody(NewDecision.pick({ outcome: true, version_id: true })) },
    }),
    async (c) => {
      const decision = { ...c.req.valid("json"), name: nameOf(c), reviewer_id: c.var.actor.id };
      return c.json(await facetOf(c.var.session.id, "review").decide(decision, "member"), 200);
    },
  );
