import { hc } from "hono/client";
import type * as z from "zod";
import { ErrorBody } from "../../worker/protocol/common/errors.ts";
import type { Api } from "../../worker/routes/api.ts";
import { API_BASE } from "./api-base.ts";
import { ApiError } from "./api-error.ts";
import { systemClock, Timer } from "./clock.ts";
import { handleUnauthorised, identity } from "./identity.ts";
import { requestToken } from "./token-storage.ts";

/** This is long enough for a cold host to open a workspace, and ensures that nothing spins forever. */
const REQUEST_TIMEOUT_MS = 60_000;

interface ClientOptions {
  withoutToken?: boolean;
  showsOwn401?: boolean;
}

function createClient({ withoutToken, showsOwn401 }: ClientOptions) {
  async function send(url: RequestInfo | URL, init: RequestInit = {}) {
    const token = withoutToken ? null : requestToken();
    const headers = new Headers(init.headers);
    headers.set("Content-Type", "application/json");
    if (token) headers.set("Authorization", `Bearer ${token}`);
    const signal = AbortSignal.timeout(REQUEST_TIMEOUT_MS);
    const response = await fetch(url, { credentials: "include", signal, ...init, headers });
    if (response.ok) return response;
    if (response.status === 401 && !showsOwn401) onTokenRefused(token);
    throw failureOf(`${init.method} ${url}`, response.status, await response.json().catch(() => null));
  }
  return hc<Api>(API_BASE, { fetch: send }).api;
}

export const api = createClient({});
export const apiWithoutToken = createClient({ withoutToken: true });
/** A 401 from signing in is about the password, so this client shows it instead of ending the sign-in. */
export const apiForSignIn = createClient({ showsOwn401: true });
export const apiForCookie = createClient({ withoutToken: true, showsOwn401: true });

/** Hono's client puts a parameter into the path as it is, and an id may come from the address bar. */
export const byId = <Others extends object>(id: string, others?: Others) => ({
  param: Object.assign({ id: encodeURIComponent(id) }, others),
});

export interface UploadOptions {
  type?: string;
  signal?: AbortSignal;
  /** The fraction runs from 0 to 1. */
  onProgress?(fraction: number): void;
}

/** This uses XMLHttpRequest, which reports upload progress, unlike fetch. It times out only if no bytes move. */
export async function upload<Schema extends z.ZodType>(
  path: string,
  file: Blob,
  schema: Schema,
  { type = "application/octet-stream", signal, onProgress }: UploadOptions = {},
): Promise<z.output<Schema>> {
  signal?.throwIfAborted();
  const token = requestToken();
  const transfer = new XMLHttpRequest();
  const stall = new Timer(systemClock);
  const abort = () => transfer.abort();

  transfer.open("POST", API_BASE + path);
  transfer.withCredentials = true;
  transfer.responseType = "json";
  transfer.setRequestHeader("Content-Type", type);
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
