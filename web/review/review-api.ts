import { queryOptions } from "@tanstack/react-query";
import { Comment, type NewComment, Review, ReviewedChange, ReviewLink } from "../../worker/protocol/review.ts";
import { Success } from "../../worker/protocol/sessions.ts";
import { sessionPath } from "../lib/api/sessions.ts";
import { API_BASE, request } from "../lib/http.ts";
import { queryClient } from "../lib/query-client.ts";

export const sharingApi = {
  link: (method: "GET" | "POST" | "DELETE", sessionId: string) =>
    request(method, `${sessionPath(sessionId)}/review`, ReviewLink),
  fileUrl: (sessionId: string) => `${API_BASE}${sessionPath(sessionId)}/review/file`,
  comment: (sessionId: string, body: Omit<NewComment, "name">) =>
    request("POST", `${sessionPath(sessionId)}/comments`, Comment, { body }),
  resolve: (sessionId: string, id: string, resolved: boolean) =>
    request("PUT", `${sessionPath(sessionId)}/comments/${id}`, Comment, { body: { resolved } }),
  remove: (sessionId: string, id: string) => request("DELETE", `${sessionPath(sessionId)}/comments/${id}`, Success),
  sendToCodex: (sessionId: string, id: string) =>
    request("POST", `${sessionPath(sessionId)}/comments/${id}/send`, Comment),
};

export const commentsQuery = (sessionId: string) =>
  queryOptions({
    queryKey: ["comments", sessionId],
    queryFn: () => request("GET", `${sessionPath(sessionId)}/comments`, Comment.array()),
    // For where sockets are blocked.
    refetchOnWindowFocus: "always",
  });

/** A first fetch that is under way may have missed the news, and would not be repeated unless cancelled. */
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
    pictureUrl: (versionId: number, id: string) => `${API_BASE}${base}/changes/${versionId}/pictures/${id}`,
  };
}
