import { ok, type Who } from "./client.ts";

export const newComment = (fields = {}) => ({
  id: crypto.randomUUID(),
  name: "Ana",
  text: "This is hard to read.",
  page_path: "/trips",
  ...fields,
});

export async function share(owner: Who, sessionId: string) {
  const { url } = await ok(owner, "POST", `/api/sessions/${sessionId}/review`);
  const token = url.split("/").at(-1);
  const api = `/api/review/${token}`;
  return { url, token, api, comment: (fields?) => ok({}, "POST", `${api}/comments`, newComment(fields)) };
}
