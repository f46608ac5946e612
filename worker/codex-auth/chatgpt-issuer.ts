import { createHash } from "node:crypto";
import { createRemoteJWKSet, jwtVerify } from "jose";
import * as z from "zod";
import { settings } from "../lib/settings.ts";

/** A first sign-in uses this placeholder. The callback then carries the client id that OpenAI issued. */
const DYNAMIC_CLIENT_ID = "dynamic_agent_client";
const RESOURCE = "https://api.openai.com/v1";
const REQUEST_TIMEOUT_MS = 15_000;
const REVOKE_TRIES = 3;

export const PLAN_SCOPE = "chatgpt.tokens.use.direct";

export const Attempt = z.object({
  state: z.string(),
  nonce: z.string(),
  verifier: z.string(),
  redirectUri: z.string(),
  /** The app is open at this origin, which may differ from the callback's: that must be on 127.0.0.1. */
  appOrigin: z.string(),
  clientId: z.string().optional(),
  hostId: z.string().optional(),
  /** This is true if the attempt follows one whose code was refused. */
  isSecondTry: z.boolean().optional(),
  startedAt: z.number(),
});
export type Attempt = z.infer<typeof Attempt>;

const TokenReply = z.object({
  access_token: z.string(),
  refresh_token: z.string(),
  id_token: z.string().optional(),
  expires_in: z.number(),
  scope: z.string().optional(),
  earliest_refresh_at: z
    .union([z.number().transform((seconds) => seconds * 1_000), z.string().transform(Date.parse).pipe(z.number())])
    .optional()
    .catch(undefined),
});
export type TokenReply = z.infer<typeof TokenReply>;

const TokenError = z.object({ error: z.union([z.string(), z.object({ code: z.string() }).transform((e) => e.code)]) });

/** OpenAI explicitly refused the request. Any other error from this module is transient. */
export class IssuerRefusal extends Error {
  constructor(readonly reason: string) {
    super(`OpenAI's sign-in refused the request: ${reason}`);
  }
}

type AuthorizeOptions = { hostId: string; loginHint?: string; askConsentAgain: boolean };

export function authorizeUrl(attempt: Attempt, { hostId, loginHint, askConsentAgain }: AuthorizeOptions): string {
  const query = new URLSearchParams({
    client_id: attempt.clientId ?? DYNAMIC_CLIENT_ID,
    ext_agent_host_id: hostId,
    response_type: "code",
    redirect_uri: attempt.redirectUri,
    scope: `openid profile email offline_access resource.invoke ${PLAN_SCOPE}`,
    resource: RESOURCE,
    state: attempt.state,
    nonce: attempt.nonce,
    code_challenge: createHash("sha256").update(attempt.verifier).digest("base64url"),
    code_challenge_method: "S256",
  });
  if (!attempt.clientId) query.set("agent_name_hint", "reshape");
  if (loginHint) query.set("login_hint", loginHint);
  if (askConsentAgain) query.set("prompt", "consent");
  return `${settings().CHATGPT_ISSUER}/api/accounts/authorize?${query}`;
}

function postForm(path: string, clientId: string, form: Record<string, string>) {
  const { CHATGPT_ISSUER, CHATGPT_CLIENT_SECRET: secret } = settings();
  const basic = secret && btoa(`${encodeURIComponent(clientId)}:${encodeURIComponent(secret)}`);
  return fetch(`${CHATGPT_ISSUER}/api/accounts/oauth/${path}`, {
    method: "POST",
    headers: basic ? { authorization: `Basic ${basic}` } : {},
    body: new URLSearchParams({ client_id: clientId, ...form }),
    signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS),
  });
}

async function requestTokens(clientId: string, form: Record<string, string>): Promise<TokenReply> {
  const response = await postForm("token", clientId, { ...form, resource: RESOURCE });
  const body: unknown = await response.json();
  if (response.ok) return TokenReply.parse(body);
  if (response.status < 500) throw new IssuerRefusal(TokenError.parse(body).error);
  throw new Error(`OpenAI's sign-in answered ${response.status}`);
}

export const exchangeCode = (clientId: string, code: string, attempt: Attempt) =>
  requestTokens(clientId, {
    grant_type: "authorization_code",
    code,
    code_verifier: attempt.verifier,
    redirect_uri: attempt.redirectUri,
  });

export const refreshTokens = (clientId: string, refreshToken: string) =>
  requestTokens(clientId, { grant_type: "refresh_token", refresh_token: refreshToken });

/** Revokes a refresh token, and returns whether OpenAI confirmed it. */
export async function revoke(clientId: string, refreshToken: string): Promise<boolean> {
  for (let tries = 1; tries <= REVOKE_TRIES; tries++) {
    const form = { token: refreshToken, token_type_hint: "refresh_token" };
    const response = await postForm("revoke", clientId, form).catch(() => undefined);
    await response?.body?.cancel();
    if (response && response.status < 500) return response.ok;
    if (tries < REVOKE_TRIES) await scheduler.wait(200 * tries);
  }
  return false;
}

export async function verifyIdentity(idToken: string | undefined, clientId: string, nonce: string) {
  const issuer = settings().CHATGPT_ISSUER;
  const { payload } = await jwtVerify(idToken ?? "", createRemoteJWKSet(new URL(`${issuer}/.well-known/jwks.json`)), {
    issuer,
    audience: clientId,
    algorithms: ["RS256"],
    clockTolerance: 5,
    requiredClaims: ["exp"],
  });
  return z
    .object({
      sub: z.string(),
      email: z.string().optional(),
      nonce: z.literal(nonce),
      azp: z.literal(clientId).optional(),
    })
    .parse(payload);
}
