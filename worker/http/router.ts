import { OpenAPIHono } from "@hono/zod-openapi";
import type { Context } from "hono";
import { bodyLimit } from "hono/body-limit";
import type * as z from "zod";
import type { Caller } from "../accounts/sign-ins.ts";
import type { Membership } from "../apps/access.ts";
import type { Access } from "../db/access.ts";
import type { SessionRow } from "../db/schema.ts";
import type { Actor } from "../protocol/api/team.ts";
import { AppError, ErrorBody, invalidInput } from "../protocol/common/errors.ts";
import { MAX_JSON_BYTES, MAX_MESSAGE_CHARS } from "../protocol/common/limits.ts";

/** `caller` is set by the `signedIn` guard, `membership` by `needsAppRole`, and the rest by `needsRole`. */
export type AppEnv = {
  Variables: { caller: Caller; session: SessionRow; access: Access; actor: Actor; membership: Membership };
};
export type AppContext = Context<AppEnv>;

export function createRouter() {
  return new OpenAPIHono<AppEnv>({
    strict: false,
    defaultHook: (result) => {
      if (!result.success) throw invalidInput(result.error);
    },
  });
}

export const limitJson = bodyLimit({
  maxSize: MAX_JSON_BYTES,
  onError: () => {
    const limits = `${MAX_JSON_BYTES / 1024} KB, and a message's content ${MAX_MESSAGE_CHARS} characters`;
    throw new AppError("too_large", `The request body is too large: it can have at most ${limits}.`);
  },
});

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
