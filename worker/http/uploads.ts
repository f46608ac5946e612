import type { AppError } from "../protocol/common/errors.ts";

/** Streams a request's body, and throws as soon as it is known to exceed the limit. */
export async function* limitedBody(request: Request, maxBytes: number, tooLarge: () => AppError) {
  if (Number(request.headers.get("content-length")) > maxBytes) throw tooLarge();
  let size = 0;
  for await (const chunk of request.body ?? []) {
    size += chunk.length;
    if (size > maxBytes) throw tooLarge();
    yield chunk;
  }
}
