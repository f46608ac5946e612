import * as z from "zod";
import { DataAction } from "../api/preview.ts";
import { StoredData } from "./checkpoints.ts";

/** This header holds a JWT, signed with HOST_SECRET, that covers one request from the Worker to the host. */
export const SIGNATURE_HEADER = "x-reshape-signature";
export const SIGNATURE_AUDIENCE = "reshape-host";
/** This header repeats the signed session id in the clear, for a load balancer to hash on. */
export const SESSION_HEADER = "x-reshape-session";
export const PREVIEW_ORIGIN_HEADER = "x-reshape-preview-origin";
/** This header marks a preview response that came from the host itself, not from the app. */
export const PREVIEW_DOWN_HEADER = "x-reshape-preview-down";
/** This header makes our page script fail a call as the browser would: for a CORS refusal or a closed port. */
export const CALL_FAILED_HEADER = "x-reshape-call-failed";
/** This cookie holds HTTP Basic credentials, so they travel with the visitor's cookies. The app gets a header. */
export const BASIC_COOKIE = "__reshape_basic";
/**
 * A host that does not hold the session answers with this status, and a load balancer then asks the next one.
 * It is one of the two that nginx retries without counting the host as failed.
 */
export const ASK_NEXT_HOST = 403;
/** This header holds the real status when the status on the wire is chosen for the load balancer or Cloudflare. */
export const STATUS_HEADER = "x-reshape-status";
/** Cloudflare's integrity check may refuse a request with no user agent, or with a library's default one. */
export const USER_AGENT = "reshape/1";
export const PreviewDown = {
  notRunning: "not-running",
  notHere: "not-here",
  silent: "silent",
  noSuchPort: "no-such-port",
} as const;

export const SignedRequest = z.object({
  target: z.enum(["control", "preview"]),
  sessionId: z.uuid().optional(),
  /** This is the label of the review link that a preview request came through. */
  reviewGrant: z.string().optional(),
  /** This is the label of a member's own preview address, and `visitor` is that member. */
  memberGrant: z.string().optional(),
  visitor: z.string().optional(),
  isViewer: z.boolean().optional(),
  method: z.string(),
  path: z.string(),
  /** A control request's input travels here, so that the signature covers it. */
  input: z.unknown().optional(),
});
export type SignedRequest = z.infer<typeof SignedRequest>;

/**
 * A run is one stretch of a session's life on one host, and event numbers count from its start. A host that holds
 * `runId` continues that run. Any other host starts a new run, and sends its id when it connects.
 */
export const Attach = z.object({
  token: z.string(),
  runId: z.uuid().nullable(),
  /** The session has no version yet, so the host may give it a demo that is already running. */
  isNewDemo: z.boolean().optional(),
  /** The session's turn has waited a while for capacity, so a session that is only being viewed must give way. */
  isOverdue: z.boolean().optional(),
});
export type Attach = z.infer<typeof Attach>;

export const HOST_PING_MS = 10_000;
/** A host that has not pinged for this long counts as lost, and its session may go to another. */
export const HOST_LOST_MS = 3 * HOST_PING_MS;

/** A host that is stopping, or a session that is being cleaned up, has this long to store the app's data. */
export const STORE_ON_STOP_MS = 60_000;

export const HostHealth = z.object({
  isolated: z.boolean(),
  version: z.string(),
  browser: z.boolean(),
  load: z.number(),
  disk_full: z.boolean(),
});
export type HostHealth = z.infer<typeof HostHealth>;

export const DISK_FULL =
  "The disk of the machine that runs reshape is almost full. Delete sessions that you no longer need, or free space there.";

export const DataRequest = z.object({ action: DataAction, startingData: StoredData.optional() });
