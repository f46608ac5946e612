import * as z from "zod";

/** The Worker refuses a model call for one of these reasons. */
export const AccessDenial = z.enum([
  "no_credential",
  "sign_in_expired",
  "message_limit",
  "demo_budget",
  "model_unavailable",
  "turn_over",
]);
export type AccessDenial = z.infer<typeof AccessDenial>;

export const Payer = z.enum(["chatgpt", "api_key", "app_key", "demo_key"]);
export type Payer = z.infer<typeof Payer>;

export const ModelAccessRequest = z.object({
  turnId: z.string(),
  /** This is the bearer token that the model service has just refused, if any. */
  rejected: z.string().optional(),
});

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
  z.object({ granted: z.literal(false), reason: AccessDenial }),
]);
export type ModelAccess = z.infer<typeof ModelAccess>;
