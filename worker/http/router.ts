import { OpenAPIHono } from "@hono/zod-openapi";
import type { Context } from "hono";
import type * as z from "zod";
import type { Caller } from "../accounts/sign-ins.ts";
import type { SessionRow } from "../db/schema.ts";
import { ErrorBody, invalidInput } from "../protocol/errors.ts";

/** `caller` is set by the `signedIn` guard, and `session` by `ownsSession`. */
export type AppEnv = { Variables: { caller: Caller; session: SessionRow } };
export type AppContext = Context<AppEnv>;

export function createRouter() {
  return new OpenAPIHono<AppEnv>({
    strict: false,
    defaultHook: (result) => {
      if (!result.success) throw invalidInput(result.error);
    },
  });
}

const json = <Schema extends z.ZodType>(schema: Schema) => ({ "application/json": { schema } });

export const jsonBody = <Schema extends z.ZodType>(schema: Schema) => ({ required: true, content: json(schema) });

export const refusals = { "4XX": { description: "Refused", content: json(ErrorBody) } };

export const answers = <Schema extends z.ZodType>(schema: Schema) => ({
  200: { description: "Success", content: json(schema) },
  ...refusals,
});

export const accepts = <Schema extends z.ZodType>(schema: Schema) => ({
  202: { description: "Accepted. The work goes on in the background", content: json(schema) },
  ...refusals,
});
