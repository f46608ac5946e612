import type * as z from "zod";
import { ErrorBody } from "../../worker/protocol/errors.ts";
import { baseAddress } from "./address.ts";
import { ApiError } from "./api-error.ts";
import { handleUnauthorised, identity } from "./identity.ts";
import { requestToken } from "./token-storage.ts";

/** Long enough for a cold host to open a workspace; short enough that nothing spins for ever. */
const REQUEST_TIMEOUT_MS = 60_000;

export const API_BASE = baseAddress(import.meta.env.VITE_API_URL, location.origin);

interface RequestOptions {
  body?: unknown;
  withoutToken?: boolean;
  /** A 401 from signing in is about the password, so it is shown instead of ending the sign-in. */
  showsOwn401?: boolean;
}

export async function request<Schema extends z.ZodType>(
  method: "GET" | "POST" | "PUT" | "DELETE",
  path: string,
  schema: Schema,
  { body, withoutToken, showsOwn401 }: RequestOptions = {},
): Promise<z.output<Schema>> {
  const token = withoutToken ? null : requestToken();
  const response = await fetch(API_BASE + path, {
    method,
    credentials: "include",
    headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) },
    body: method === "POST" || method === "PUT" ? JSON.stringify(body ?? {}) : undefined,
    signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS),
  });
  if (response.ok) return schema.parse(await response.json());

  // A request that crossed a change of credentials says nothing about the new token.
  const tokenIsCurrent = token === requestToken() && !identity.loading;
  if (response.status === 401 && !showsOwn401 && tokenIsCurrent) handleUnauthorised();

  const refusal = ErrorBody.safeParse(await response.json().catch(() => null));
  if (refusal.success) throw new ApiError(response.status, refusal.data.code, refusal.data.detail);
  throw new Error(`${method} ${path} answered ${response.status}`);
}
