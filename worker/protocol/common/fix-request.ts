export interface PageError {
  path: string;
  message: string;
}

/** The chat shows `content`. The app's errors go in `evidence`, so that they cannot pass for the user's words. */
export type FixRequest = { content: string; evidence: string };

export const fixRequest = (errors: readonly PageError[]): FixRequest => ({
  content: `Fix the ${errors.length > 1 ? "errors" : "error"} in the preview.`,
  evidence: errors.map(({ path, message }) => `Page: ${path}\nError: ${message}`).join("\n\n"),
});
