import * as z from "zod";

/** The Worker refuses a model call for one of these reasons. */
export const AccessDenial = z.enum([
  "no_credential",
  "sign_in_expired",
  "message_limit",
  "demo_budget",
  "app_budget",
  "model_unavailable",
  "turn_over",
]);
export type AccessDenial = z.infer<typeof AccessDenial>;

export const Payer = z.enum(["chatgpt", "api_key", "app_key", "demo_key"]);
export type Payer = z.infer<typeof Payer>;

export const Tokens = z.object({ input_tokens: z.number(), cached_tokens: z.number(), output_tokens: z.number() });
export type Tokens = z.infer<typeof Tokens>;

export const NO_TOKENS: Tokens = { input_tokens: 0, cached_tokens: 0, output_tokens: 0 };

/** Limits count these, since cached input costs a fraction of the rest. */
export const uncachedTokens = (used: Tokens) => used.input_tokens - used.cached_tokens + used.output_tokens;

export const ModelAccessRequest = z.object({
  turnId: z.string(),
  /** The turn has used these so far. */
  used: Tokens.optional(),
  /** This is the bearer token that the model service has just refused, if any. */
  rejected: z.string().optional(),
});
export type ModelAccessRequest = z.infer<typeof ModelAccessRequest>;

export const ModelGrant = z.object({
  granted: z.literal(true),
  payer: Payer,
  bearer: z.string(),
  baseUrl: z.url(),
  /** The operator may choose the model. Otherwise the host picks one that the account offers. */
  model: z.string().optional(),
});
export type ModelGrant = z.infer<typeof ModelGrant>;

export const ModelAccess = z.discriminatedUnion("granted", [
  ModelGrant,
  z.object({ granted: z.literal(false), reason: AccessDenial, detail: z.string().optional() }),
]);
export type ModelAccess = z.infer<typeof ModelAccess>;
