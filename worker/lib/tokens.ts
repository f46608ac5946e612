import { type JWTPayload, jwtVerify, SignJWT } from "jose";
import type * as z from "zod";
import type { OPERATOR_AUDIENCE } from "../protocol/operator/calls.ts";
import { secretKey } from "./settings.ts";

type Audience = "reshape-user" | "reshape-lease" | "reshape-oidc" | typeof OPERATOR_AUDIENCE;

export const signToken = (audience: Audience, claims: JWTPayload) =>
  new SignJWT(claims).setProtectedHeader({ alg: "HS256" }).setAudience(audience).sign(secretKey("AUTH_SECRET"));

/** Returns the token's claims, or undefined if it is forged, expired or meant for another audience. */
export async function readToken<Claims>(audience: Audience, schema: z.ZodType<Claims>, token: string) {
  const key = secretKey("AUTH_SECRET");
  const verified = await jwtVerify(token, key, { audience, algorithms: ["HS256"] }).catch(() => undefined);
  return schema.safeParse(verified?.payload).data;
}

export const bearerToken = (request: Request) => request.headers.get("authorization")?.replace(/^bearer\s*/i, "");
