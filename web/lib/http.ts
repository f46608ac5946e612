import type * as z from "zod";
import { ErrorBody } from "../../worker/protocol/errors.ts";
import { baseAddress } from "./address.ts";
import { ApiError } from "./api-error.ts";
import { systemClock, Timer } from "./clock.ts";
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
  /** Lets the request finish after the page has gone. */
  keepalive?: boolean;
}

export async function request<Schema extends z.ZodType>(
  method: "GET" | "POST" | "PUT" | "DELETE",
  path: string,
  schema: Schema,
  { body, withoutToken, showsOwn401, keepalive }: RequestOptions = {},
): Promise<z.output<Schema>> {
  const token = withoutToken ? null : requestToken();
  const response = await fetch(API_BASE + path, {
    method,
    keepalive,
    credentials: "include",
    headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) },
    body: method === "POST" || method === "PUT" ? JSON.stringify(body ?? {}) : undefined,
    signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS),
  });
  if (response.ok) return schema.parse(await response.json());

  if (response.status === 401 && !showsOwn401) onTokenRefused(token);
  throw failureOf(`${method} ${path}`, response.status, await response.json().catch(() => null));
}

export interface UploadOptions {
  signal: AbortSignal;
  /** From 0 to 1. */
  onProgress(fraction: number): void;
}

/** Unlike fetch, XMLHttpRequest reports how much has been sent. A slow line may take its time while bytes move. */
export async function uploadZip<Schema extends z.ZodType>(
  path: string,
  file: Blob,
  schema: Schema,
  { signal, onProgress }: UploadOptions,
): Promise<z.output<Schema>> {
  signal.throwIfAborted();
  const token = requestToken();
  const upload = new XMLHttpRequest();
  const stall = new Timer(systemClock);
  const abort = () => upload.abort();

  upload.open("POST", API_BASE + path);
  upload.withCredentials = true;
  upload.responseType = "json";
  upload.setRequestHeader("Content-Type", "application/zip");
  if (token) upload.setRequestHeader("Authorization", `Bearer ${token}`);
  upload.upload.addEventListener("progress", ({ loaded, total }) => {
    stall.set(REQUEST_TIMEOUT_MS, abort);
    onProgress(total ? loaded / total : 0);
  });
  signal.addEventListener("abort", abort);
  stall.set(REQUEST_TIMEOUT_MS, abort);
  await new Promise((resolve) => {
    upload.addEventListener("loadend", resolve);
    upload.send(file);
  });
  stall.clear();

  if (upload.status >= 200 && upload.status < 300) return schema.parse(upload.response);
  if (upload.status === 401) onTokenRefused(token);
  throw failureOf(`POST ${path}`, upload.status, upload.response);
}

function onTokenRefused(token: string | null) {
  // A request that crossed a change of credentials says nothing about the new token.
  if (token === requestToken() && !identity.loading) handleUnauthorised();
}

function failureOf(call: string, status: number, body: unknown): Error {
  const refusal = ErrorBody.safeParse(body);
  if (refusal.success) return new ApiError(status, refusal.data.code, refusal.data.detail);
  return new Error(`${call} answered ${status}`);
}
