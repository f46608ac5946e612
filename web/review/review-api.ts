import { keepPreviousData, queryOptions } from "@tanstack/react-query";
import { parseResponse } from "hono/client";
import type {
  ChangeText,
  MemberComment,
  NewComment,
  NewDecision,
  NewReply,
  ReviewSettings,
} from "../../worker/protocol/api/review.ts";
import type { NewPreference, Side } from "../../worker/protocol/api/sites.ts";
import { session } from "../lib/api/sessions.ts";
import { apiWithoutToken, byId } from "../lib/http.ts";
import { queryClient } from "../lib/query-client.ts";

const comment = session.comments[":comment_id"];

export const sharingApi = {
  share: (id: string, seen: number) => parseResponse(session.review.$post({ ...byId(id), query: { seen } })),
  changeSettings: (id: string, json: Partial<ReviewSettings>) =>
    parseResponse(session.review.$put({ ...byId(id), json })),
  revoke: (id: string) => parseResponse(session.review.$delete(byId(id))),
  chooseText: (id: string, v: number, json: ChangeText) =>
    parseResponse(session.review.changes[":v"].$put({ ...byId(id, { v }), json })),
  reply: (id: string, comment_id: string, json: Omit<NewReply, "name">) =>
    parseResponse(comment.replies.$post({ ...byId(id, { comment_id }), json })),
  decide: (id: string, json: Pick<NewDecision, "outcome" | "version_id">) =>
    parseResponse(session.decisions.$post({ ...byId(id), json })),
  fileUrl: (id: string) => session.review.file.$url(byId(id)).href,
  comment: (id: string, json: MemberComment) => parseResponse(session.comments.$post({ ...byId(id), json })),
  resolve: (id: string, comment_id: string, resolved: boolean) =>
    parseResponse(comment.$put({ ...byId(id, { comment_id }), json: { resolved } })),
  remove: (id: string, comment_id: string) => parseResponse(comment.$delete(byId(id, { comment_id }))),
  sendToCodex: (id: string, comment_id: string) => parseResponse(comment.send.$post(byId(id, { comment_id }))),
};

export const reviewLinkQuery = (sessionId: string) =>
  queryOptions({
    queryKey: ["review-link", sessionId],
    queryFn: () => parseResponse(session.review.$get(byId(sessionId))),
    gcTime: 0,
  });

/** Saves run one at a time, so a link is never made before the edits that came first. */
export const reviewScope = (sessionId: string) => ({ id: `review ${sessionId}` });

export const changesToShareQuery = (sessionId: string) =>
  queryOptions({
    queryKey: ["changes-to-share", sessionId],
    queryFn: () => parseResponse(session.review.changes.$get(byId(sessionId))),
    refetchOnMount: "always",
  });

export const commentsQuery = (sessionId: string) =>
  queryOptions({
    queryKey: ["comments", sessionId],
    queryFn: () => parseResponse(session.comments.$get(byId(sessionId))),
    // This keeps the comments fresh where sockets are blocked.
    refetchOnWindowFocus: "always",
  });

/** The key is nested under the comments' key, since one frame announces both. */
export const decisionsQuery = (sessionId: string, versionId: number | undefined) =>
  queryOptions({
    queryKey: ["comments", sessionId, "decisions", versionId],
    queryFn: () => parseResponse(session.decisions.$get(byId(sessionId))),
    placeholderData: keepPreviousData,
  });

/** A first fetch that is under way may have missed the change, and is repeated only if it is cancelled. */
export async function refetchComments(sessionId: string) {
  const { queryKey } = commentsQuery(sessionId);
  await queryClient.cancelQueries({ queryKey });
  await queryClient.invalidateQueries({ queryKey });
}

export function reviewerApi(token: string) {
  const review = apiWithoutToken.review[":token"];
  const param = { token: encodeURIComponent(token) };
  return {
    state: () => parseResponse(review.$get({ param })),
    start: () => parseResponse(review.start.$post({ param })),
    changes: () => parseResponse(review.changes.$get({ param })),
    comments: () => parseResponse(review.comments.$get({ param })),
    comment: (json: NewComment) => parseResponse(review.comments.$post({ param, json })),
    reply: (comment_id: string, json: NewReply) =>
      parseResponse(review.comments[":comment_id"].replies.$post({ param: { ...param, comment_id }, json })),
    decide: (json: NewDecision) => parseResponse(review.decisions.$post({ param, json })),
    offer: () => parseResponse(review.offer.$get({ param })),
    prefer: (json: NewPreference) => parseResponse(review.offer.$post({ param, json })),
    offeredPictureUrl: (side: Side) => review.offer[":side"].picture.$url({ param: { ...param, side } }).href,
    pictureUrl: (v: number, picture_id: string) =>
      review.changes[":v"].pictures[":picture_id"].$url({ param: { ...param, v, picture_id } }).href,
  };
}
