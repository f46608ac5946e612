import type * as z from "zod";
import { decodeJson } from "../../worker/protocol/common/errors.ts";

/** Decodes a value from the browser's storage, which may be absent or come from another release. */
export function recall<Schema extends z.ZodType>(schema: Schema, stored: string | null): z.output<Schema> | undefined {
  try {
    return decodeJson(schema, stored ?? "");
  } catch {
    return undefined;
  }
}
