import { SignJWT } from "jose";
import * as z from "zod";
import { logError } from "../lib/log.ts";
import { secretKey, settings } from "../lib/settings.ts";
import { withTimeout } from "../lib/waiting.ts";
import type { Health } from "../protocol/api/preview.ts";
import { AppError, ErrorBody } from "../protocol/common/errors.ts";
import {
  HostHealth,
  SESSION_HEADER,
  SIGNATURE_AUDIENCE,
  SIGNATURE_HEADER,
  type SignedRequest,
  STATUS_HEADER,
  USER_AGENT,
} from "../protocol/host/calls.ts";
import type { DownloadRequest } from "../protocol/host/exports.ts";

/** This stays below the 30 seconds for which a Durable Object may block other requests. */
const CONTROL_TIMEOUT_MS = 20_000;

export const hostUnavailable = (
  detail = "The sandbox host is not answering. Your work is safe; try again in a moment.",
) => new AppError("host_unavailable", detail);

export async function fetchFromHost(signed: SignedRequest, init: RequestInit): Promise<Response> {
  const signature = await new SignJWT(signed)
    .setProtectedHeader({ alg: "HS256" })
    .setAudience(SIGNATURE_AUDIENCE)
    .setExpirationTime("1 minute")
    .sign(secretKey("HOST_SECRET"));
  const headers = new Headers(init.headers);
  headers.set(SIGNATURE_HEADER, signature);
  headers.set(SESSION_HEADER, signed.sessionId ?? "");
  if (signed.target === "control") headers.set("user-agent", USER_AGENT);
  const url = `${settings().SANDBOX_HOST_URL}${signed.path}`;
  // All sessions' files share the same URLs here, so Cloudflare's cache would serve one session another's files.
  const options = { ...init, method: signed.method, headers, redirect: "manual", cache: "no-store" } as const;
  const response = await fetch(url, options).catch(() => {
    throw hostUnavailable();
  });
  return withRealStatus(response);
}

function withRealStatus(response: Response): Response {
  const status = Number(response.headers.get(STATUS_HEADER));
  if (!status || response.webSocket) return response;
  const headers = new Headers(response.headers);
  headers.delete(STATUS_HEADER);
  return new Response(response.body, { status, headers });
}

export async function callHost<Answer>(
  call: Omit<SignedRequest, "target">,
  answer: z.ZodType<Answer>,
): Promise<Answer> {
  return withTimeout(CONTROL_TIMEOUT_MS, async (signal) => {
    const response = await fetchFromHost({ ...call, target: "control" }, { signal });
    const body: unknown = await response.json().catch(() => undefined);
    const refusal = ErrorBody.safeParse(body).data;
    if (refusal?.code === "host_busy" || refusal?.code === "conflict") throw new AppError(refusal.code, refusal.detail);
    if (!response.ok) throw hostUnavailable(refusal?.detail);
    return answer.parse(body);
  });
}

/** A failure is only logged: a host that is down erases the session later, when it checks its leases. */
export async function eraseOnHost(sessionId: string) {
  await callHost({ method: "DELETE", path: "/session", sessionId }, z.unknown()).catch((error) =>
    logError("Could not erase a session on its host", error, { sessionId }),
  );
}

/** Frees the session's processes and disk on its host, but keeps the app's data. */
export async function cleanUpOnHost(sessionId: string) {
  await callHost({ method: "POST", path: "/cleanup", sessionId }, z.unknown()).catch((error) =>
    logError("Could not clean up a session on its host", error, { sessionId }),
  );
}

export async function health(): Promise<Health> {
  const host = await callHost({ method: "GET", path: "/health" }, HostHealth).catch(() => undefined);
  return {
    status: host && !host.disk_full ? "ok" : "degraded",
    host: { reachable: host !== undefined, isolated: null, ...host },
  };
}

export function hostFailure(refusal: ErrorBody | undefined) {
  const detail = refusal?.detail ?? "The sandbox host failed. Please try again.";
  return new AppError(refusal?.code === "conflict" ? "conflict" : "upstream_failed", detail);
}

export async function downloadFromHost(sessionId: string, input: DownloadRequest) {
  const response = await fetchFromHost({ target: "control", method: "POST", path: "/download", sessionId, input }, {});
  if (response.ok) return response;
  throw hostFailure(ErrorBody.safeParse(await response.json().catch(() => undefined)).data);
}
