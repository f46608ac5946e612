/** The server refused a request, and the message explains why in a sentence for the user. */
export class ApiError extends Error {
  readonly status: number;
  readonly code: string;

  constructor(status: number, code: string, detail: string) {
    super(detail);
    this.status = status;
    this.code = code;
  }
}

export const errorText = (error: unknown, fallback = "That did not go through. Please try again.") =>
  error instanceof ApiError ? error.message : fallback;

export const hasCode = (error: unknown, code: string) => error instanceof ApiError && error.code === code;

/** Returns true if retrying would get the same answer. */
export const isRefusal = (error: unknown): error is ApiError => error instanceof ApiError && error.status < 500;
