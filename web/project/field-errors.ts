import type * as z from "zod";

/** The server's own objections, by field. Beside its field a sentence needs no prefix that names it. */
export function fieldErrors(schema: z.ZodType, value: unknown): Map<string, string[]> {
  const issues = schema.safeParse(value).error?.issues ?? [];
  return new Map(issues.map(({ path, message }) => [String(path[0]), [message.replace(/^[a-z_]+: /, "")]]));
}
