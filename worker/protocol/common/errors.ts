import * as z from "zod";

export const STATUS_BY_ERROR_CODE = {
  malformed_request: 400,
  wrong_password: 400,
  bad_api_key: 400,
  bad_github_token: 400,
  invalid_token: 401,
  invalid_credentials: 401,
  forbidden: 403,
  not_found: 404,
  session_not_found: 404,
  conflict: 409,
  email_taken: 409,
  too_large: 413,
  unsupported_media_type: 415,
  invalid_input: 422,
  import_refused: 422,
  upgrade_required: 426,
  too_many_requests: 429,
  internal: 500,
  upstream_failed: 502,
  host_unavailable: 503,
  host_busy: 503,
  not_configured: 503,
} as const;
export type ErrorCode = keyof typeof STATUS_BY_ERROR_CODE;

/** `code` is any string, so that an open tab survives a deploy that adds a code. */
export const ErrorBody = z.object({ detail: z.string(), code: z.string() }).meta({ id: "Error" });
export type ErrorBody = z.infer<typeof ErrorBody>;

/** The message of this error is a sentence for the user. */
export class AppError extends Error {
  readonly code: ErrorCode;

  constructor(code: ErrorCode, detail: string) {
    super(detail);
    this.code = code;
  }

  get status() {
    return STATUS_BY_ERROR_CODE[this.code];
  }

  get body(): ErrorBody {
    return { detail: this.message, code: this.code };
  }
}

/** Returns an error that names the first invalid field. */
export function invalidInput(error: z.ZodError): AppError {
  const [issue] = error.issues;
  const field = issue?.path.join(".") || "body";
  // Our own refinements are whole sentences that already name their field.
  return new AppError("invalid_input", issue?.code === "custom" ? issue.message : `${field}: ${issue?.message}`);
}

export function decodeInput<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const result = schema.safeParse(value);
  if (!result.success) throw invalidInput(result.error);
  return result.data;
}

/** Decodes JSON text, such as a socket frame, or throws the AppError that says what is wrong with it. */
export function decodeJson<Schema extends z.ZodType>(schema: Schema, text: string): z.output<Schema> {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    throw new AppError("malformed_request", "That is not valid JSON.");
  }
  return decodeInput(schema, value);
}
