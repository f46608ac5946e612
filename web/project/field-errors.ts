import type * as z from "zod";

/** Validates with the server's own schema, by field. A message shown beside its field drops the field's name. */
export function fieldErrors(schema: z.ZodType, value: unknown): Map<string, string[]> {
  const issues = schema.safeParse(value).error?.issues ?? [];
  return new Map(issues.map(({ path, message }) => [String(path[0]), [message.replace(/^[a-z_]+: /, "")]]));
}
