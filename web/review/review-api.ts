import { keepPreviousData, queryOptions } from "@tanstack/react-query";
import {
  type ChangeText,
  ChangeToShare,
  Comment,
  Decisions,
  type MemberComment,
  type NewComment,
  type NewDecision,
  type NewReply,
  Review,
  ReviewedChange,
  ReviewLink,
  type ReviewSettings,
} from "../../worker/protocol/api/review.ts";
import { Success } from "../../worker/protocol/api/sessions.ts";
import { type NewPreference, Offer, type Side } from "../../worker/protocol/api/sites.ts";
import { sessionPath } from "../lib/api/sessions.ts";
import { API_BASE, request } from "../lib/http.ts";
import { queryClient } from "../lib/query-client.ts";

export const sharingApi = {
  link: (method: "GET" | "PUT" | "DELETE", sessionId: string, body?: Partial<ReviewSettings>) =>
    request(method, `${sessionPath(sessionId)}/review`, ReviewLink, { body }),
  share: (sessionId: string, lastSeenId: number) =>
    request("POST", `${sessionPath(sessionId)}/review?seen=${lastSeenId}`, ReviewLink),
  chooseText: (sessionId: string, versionId: number, body: ChangeText) =>
    request("PUT", `${sessionPath(sessionId)}/review/changes/${versionId}`, ChangeToShare.array(), { body }),
  reply: (sessionId: string, id: string, body: Omit<NewReply, "name">) =>
    request("POST", `${sessionPath(sessionId)}/comments/${id}/replies`, Comment, { body }),
  decide: (sessionId: string, body: Pick<NewDecision, "outcome" | "version_id">) =>
    request("POST", `${sessionPath(sessionId)}/decisions`, Decisions, { body }),
  fileUrl: (sessionId: string) => `${API_BASE}${sessionPath(sessionId)}/review/file`,
  comment: (sessionId: string, body: MemberComment) =>
    request("POST", `${sessionPath(sessionId)}/comments`, Comment, { body }),
  resolve: (sessionId: string, id: string, resolved: boolean) =>
    request("PUT", `${sessionPath(sessionId)}/comments/${id}`, Comment, { body: { resolved } }),
  remove: (sessionId: string, id: string) => request("DELETE", `${sessionPath(sessionId)}/comments/${id}`, Success),
  sendToCodex: (sessionId: string, id: string) =>
    request("POST", `${sessionPath(sessionId)}/comments/${id}/send`, Comment),
};

export const reviewLinkQuery = (sessionId: string) =>
  queryOptions({ queryKey: ["review-link", sessionId], queryFn: () => sharingApi.link("GET", sessionId), gcTime: 0 });

/** Saves run one at a time, so a link is never made before the edits that came first. */
export const reviewScope = (sessionId: string) => ({ id: `review ${sessionId}` });

export const changesToShareQuery = (sessionId: string) =>
  queryOptions({
    queryKey: ["changes-to-share", sessionId],
    queryFn: () => request("GET", `${sessionPath(sessionId)}/review/changes`, ChangeToShare.array()),
    refetchOnMount: "always",
  });

export const commentsQuery = (sessionId: string) =>
  queryOptions({
    queryKey: ["comments", sessionId],
    queryFn: () => request("GET", `${sessionPath(sessionId)}/comments`, Comment.array()),
    // This keeps the comments fresh where sockets are blocked.
    refetchOnWindowFocus: "always",
  });

/** The key is nested under the comments' key, since one frame announces both. */
export const decisionsQuery = (sessionId: string, versionId: number | undefined) =>
  queryOptions({
    queryKey: ["comments", sessionId, "decisions", versionId],
    queryFn: () => request("GET", `${sessionPath(sessionId)}/decisions`, Decisions),
    placeholderData: keepPreviousData,
  });

/** A first fetch that is under way may have missed the change, and is repeated only if it is cancelled. */
export async function refetchComments(sessionId: string) {
  const { queryKey } = commentsQuery(sessionId);
  await queryClient.cancelQueries({ queryKey });
  await queryClient.invalidateQueries({ queryKey });
}

export function reviewerApi(token: string) {
  const base = `/api/review/${encodeURIComponent(token)}`;
  const anonymous = { withoutToken: true };
  return {
    look: () => request("GET", base, Review, anonymous),
    start: () => request("POST", `${base}/start`, Review, anonymous),
    changes: () => request("GET", `${base}/changes`, ReviewedChange.array(), anonymous),
    comments: () => request("GET", `${base}/comments`, Comment.array(), anonymous),
    comment: (body: NewComment) => request("POST", `${base}/comments`, Comment, { ...anonymous, body }),
    reply: (id: string, body: NewReply) =>
      request("POST", `${base}/comments/${id}/replies`, Comment, { ...anonymous, body }),
    decide: (body: NewDecision) => request("POST", `${base}/decisions`, Decisions, { ...anonymous, body }),
    offer: () => request("GET", `${base}/offer`, Offer, anonymous),
    prefer: (body: NewPreference) => request("POST", `${base}/offer`, Offer, { ...anonymous, body }),
    offeredPictureUrl: (side: Side) => `${API_BASE}${base}/offer/${side}/picture`,
    pictureUrl: (versionId: number, id: string) => `${API_BASE}${base}/changes/${versionId}/pictures/${id}`,
  };
}
