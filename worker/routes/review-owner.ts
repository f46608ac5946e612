import * as z from "zod";
import { needsRole, sessionParams } from "../http/guards.ts";
import { answers, createRouter, jsonBody, refusals } from "../http/router.ts";
import { isLocalInstall, settings } from "../lib/settings.ts";
import { Comment, MAX_NAME_CHARS, NewComment, ReviewLink } from "../protocol/review.ts";
import { Success } from "../protocol/sessions.ts";
import { withReview } from "../review/review-calls.ts";
import { reviewFile } from "../review/review-file.ts";

const ofSession = { tags: ["Sharing"], ...needsRole("editor"), request: { params: sessionParams } };
const forViewers = { ...ofSession, ...needsRole("viewer") };
const ofComment = { ...ofSession, request: { params: sessionParams.extend({ comment_id: z.string() }) } };
const ofLink = { ...ofSession, path: "/api/sessions/{id}/review", responses: answers(ReviewLink) };

const presentLink = (token?: string): ReviewLink => ({
  url: token ? new URL(`/review/${token}`, settings().PUBLIC_URL).href : null,
  local_only: isLocalInstall(),
});

export const ownerReviewRoutes = createRouter();

ownerReviewRoutes.openapi({ ...ofLink, method: "get", summary: "The session's review link" }, async (c) =>
  c.json(presentLink(await withReview(c.var.session.id, (review) => review.token())), 200),
);

ownerReviewRoutes.openapi(
  { ...ofLink, method: "post", summary: "Make a review link, unless there is one" },
  async (c) => c.json(presentLink(await withReview(c.var.session.id, (review) => review.share())), 200),
);

ownerReviewRoutes.openapi(
  { ...ofLink, method: "delete", summary: "Revoke the review link. Comments stay" },
  async (c) => {
    await withReview(c.var.session.id, (review) => review.revoke());
    return c.json(presentLink(), 200);
  },
);

ownerReviewRoutes.openapi(
  {
    ...forViewers,
    method: "get",
    path: "/api/sessions/{id}/review/file",
    summary: "The changes, their pictures and the comments, as one file",
    responses: { 200: { description: "An HTML file that needs nothing else" }, ...refusals },
  },
  async (c) => {
    const [changes, comments] = await withReview(c.var.session.id, (review) =>
      Promise.all([review.changes(), review.comments()]),
    );
    return reviewFile(c.var.session, changes, comments);
  },
);

ownerReviewRoutes.openapi(
  {
    ...forViewers,
    method: "get",
    path: "/api/sessions/{id}/comments",
    summary: "The reviewers' and members' comments, oldest first",
    responses: answers(z.array(Comment)),
  },
  async (c) => c.json(await withReview(c.var.session.id, (review) => review.comments()), 200),
);

ownerReviewRoutes.openapi(
  {
    ...forViewers,
    method: "post",
    path: "/api/sessions/{id}/comments",
    summary: "Comment on a page, or on one of its elements, under your own name",
    request: { params: sessionParams, body: jsonBody(NewComment.omit({ name: true })) },
    responses: answers(Comment),
  },
  async (c) => {
    const comment = { ...c.req.valid("json"), name: c.var.actor.name.slice(0, MAX_NAME_CHARS).toWellFormed() };
    return c.json(await withReview(c.var.session.id, (review) => review.addComment(comment)), 200);
  },
);

ownerReviewRoutes.openapi(
  {
    ...ofComment,
    method: "put",
    path: "/api/sessions/{id}/comments/{comment_id}",
    summary: "Resolve or reopen a comment",
    request: { ...ofComment.request, body: jsonBody(Comment.pick({ resolved: true })) },
    responses: answers(Comment),
  },
  async (c) => {
    const [{ id, comment_id }, { resolved }] = [c.req.valid("param"), c.req.valid("json")];
    return c.json(await withReview(id, (review) => review.resolveComment(comment_id, resolved)), 200);
  },
);

ownerReviewRoutes.openapi(
  {
    ...ofComment,
    method: "delete",
    path: "/api/sessions/{id}/comments/{comment_id}",
    summary: "Delete a comment",
    responses: answers(Success),
  },
  async (c) => {
    await withReview(c.var.session.id, (review) => review.deleteComment(c.req.valid("param").comment_id));
    return c.json({ success: true }, 200);
  },
);

ownerReviewRoutes.openapi(
  {
    ...ofComment,
    method: "post",
    path: "/api/sessions/{id}/comments/{comment_id}/send",
    summary: "Send a comment to Codex, once, as a message that quotes it",
    responses: answers(Comment),
  },
  async (c) =>
    c.json(
      await withReview(c.var.session.id, (review) => review.sendToCodex(c.var.actor, c.req.valid("param").comment_id)),
      200,
    ),
);
