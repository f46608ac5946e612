import { HTTPException } from "hono/http-exception";
import * as z from "zod";
import { AppError, type ErrorCode, STATUS_BY_ERROR_CODE } from "../protocol/common/errors.ts";
import { logError } from "./log.ts";

// An AppError that crosses from a Durable Object keeps its fields but loses its class.
const Refusal = z.object({
  message: z.string(),
  code: z.custom<ErrorCode>((code) => typeof code === "string" && Object.hasOwn(STATUS_BY_ERROR_CODE, code)),
});

/** Turns anything thrown into an error that the user may see. Unexpected errors are logged and kept generic. */
export function toAppError(error: unknown): AppError {
  const refusal = Refusal.safeParse(error);
  if (refusal.success) return new AppError(refusal.data.code, refusal.data.message);
  if (error instanceof HTTPException && error.status === 415) {
    return new AppError("unsupported_media_type", "Send the body with Content-Type: application/json.");
  }
  if (error instanceof HTTPException && error.status === 400) {
    return new AppError("malformed_request", "The request body is not valid JSON.");
  }
  logError("Unexpected failure", error);
  return new AppError("internal", "Something went wrong on our side. Please try again.");
}

export function errorResponse(error: unknown): Response {
  const { body, status, code } = toAppError(error);
  return Response.json(body, { status, headers: code === "too_many_requests" ? { "Retry-After": "60" } : {} });
}
