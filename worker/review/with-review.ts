import { sessionObject } from "../sessions/queries.ts";
import type { ReviewCalls } from "./review-calls.ts";

/** Lets go of the stub afterwards, since it would keep the session's object from hibernating. */
export async function withReview<Result>(sessionId: string, use: (review: Rpc.Stub<ReviewCalls>) => Promise<Result>) {
  using review = await sessionObject(sessionId).review();
  return await use(review);
}
