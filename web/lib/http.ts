import type * as z from "zod";
import { ErrorBody } from "../../worker/protocol/common/errors.ts";
import { baseAddress } from "./address.ts";
import { ApiError } from "./api-error.ts";
import { systemClock, Timer } from "./clock.ts";
import { handleUnauthorised, identity } from "./identity.ts";
import { requestToken } from "./token-storage.ts";

/** This is long enough for a cold host to open a workspace, and ensures that nothing spins forever. */
const REQUEST_TIMEOUT_MS = 60_000;

export const API_BASE = baseAddress(import.meta.env.VITE_API_URL, location.origin);

interface RequestOptions {
  body?: unknown;
  withoutToken?: boolean;
  /** A 401 from signing in is about the password, so this shows it instead of ending the sign-in. */
  showsOwn401?: boolean;
  /** This lets the request finish after the page has closed. */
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

/** Downloads a file that the server makes. There is no timeout, since a large project may take long. */
export async function download(path: string): Promise<Blob> {
  const token = requestToken();
  const headers = { ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(API_BASE + path, { credentials: "include", headers });
  if (response.ok) return response.blob();
  if (response.status === 401) onTokenRefused(token);
  throw failureOf(`GET ${path}`, response.status, await response.json().catch(() => null));
}

export interface UploadOptions {
  signal?: AbortSignal;
  /** The fraction runs from 0 to 1. */
  onProgress?(fraction: number): void;
}

/** This uses XMLHttpRequest, which reports upload progress, unlike fetch. It times out only if no bytes move. */
export async function upload<Schema extends z.ZodType>(
  path: string,
  file: Blob,
  schema: Schema,
  { signal, onProgress }: UploadOptions = {},
): Promise<z.output<Schema>> {
  signal?.throwIfAborted();
  const token = requestToken();
  const transfer = new XMLHttpRequest();
  const stall = new Timer(systemClock);
  const abort = () => transfer.abort();

  transfer.open("POST", API_BASE + path);
  transfer.withCredentials = true;
  transfer.responseType = "json";
  transfer.setRequestHeader("Content-Type", "application/octet-stream");
  if (token) transfer.setRequestHeader("Authorization", `Bearer ${token}`);
  transfer.upload.addEventListener("progress", ({ loaded, total }) => {
    stall.set(REQUEST_TIMEOUT_MS, abort);
    onProgress?.(total ? loaded / total : 0);
  });
  signal?.addEventListener("abort", abort);
  stall.set(REQUEST_TIMEOUT_MS, abort);
  await new Promise((resolve) => {
    transfer.addEventListener("loadend", resolve);
    transfer.send(file);
  });
  stall.clear();

  if (transfer.status >= 200 && transfer.status < 300) return schema.parse(transfer.response);
  if (transfer.status === 401) onTokenRefused(token);
  throw failureOf(`POST ${path}`, transfer.status, transfer.response);
}

function onTokenRefused(token: string | null) {
  // A request that was sent before a change of credentials says nothing about the new token.
  if (token === requestToken() && !identity.loading) handleUnauthorised();
}

function failureOf(call: string, status: number, body: unknown): Error {
  const refusal = ErrorBody.safeParse(body);
  if (refusal.success) return new ApiError(status, refusal.data.code, refusal.data.detail);
  return new Error(`${call} answered ${status}`);
}
