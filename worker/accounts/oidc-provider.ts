import * as client from "openid-client";
import * as z from "zod";
import { logError } from "../lib/log.ts";
import { settings } from "../lib/settings.ts";
import { Email, type OidcFailure } from "../protocol/api/accounts.ts";
import { isLoopback } from "../protocol/common/settings.ts";

export const CALLBACK_PATH = "/api/auth/oidc/callback";

const TIMEOUT_SECONDS = 15;

/** Ends a sign-in for a reason that the user can be told. */
export class OidcError extends Error {
  constructor(readonly failure: OidcFailure) {
    super(failure);
  }
}

/** Only the browser that began a sign-in has these. */
export const Checks = z.object({ expectedState: z.string(), expectedNonce: z.string(), pkceCodeVerifier: z.string() });
type Checks = z.infer<typeof Checks>;

/** Some providers send this as a string. */
const Flag = z.union([z.boolean(), z.stringbool()]).catch(false);
const Claims = z.object({
  email: Email.optional().catch(undefined),
  name: z.string().optional().catch(undefined),
  email_verified: Flag,
  // Microsoft Entra ID has no `email_verified`, and says with this that the domain's owner was verified.
  xms_edov: Flag,
});

/** `email` is set only if the provider has verified it. */
export type Vouched = { subject: string; issuer: string; email: string | undefined; name: string | undefined };

const callbackUrl = () => new URL(CALLBACK_PATH, settings().PUBLIC_URL);

async function discover() {
  const { OIDC_ISSUER = "", OIDC_CLIENT_ID = "", OIDC_CLIENT_SECRET } = settings();
  const issuer = new URL(OIDC_ISSUER);
  // Every provider must take the secret in a header, but some fail to decode it there.
  const authenticate: client.ClientAuth = (server, ...rest) => {
    const takesPost = server.token_endpoint_auth_methods_supported?.includes("client_secret_post");
    return (takesPost ? client.ClientSecretPost : client.ClientSecretBasic)(OIDC_CLIENT_SECRET)(server, ...rest);
  };
  const execute = isLoopback(issuer.hostname) ? [client.allowInsecureRequests] : [];
  return client.discovery(issuer, OIDC_CLIENT_ID, undefined, authenticate, { execute, timeout: TIMEOUT_SECONDS });
}

function explain(error: unknown): never {
  if (error instanceof client.AuthorizationResponseError && error.error === "access_denied")
    throw new OidcError("refused");
  const isStale =
    (error instanceof client.ResponseBodyError && error.error === "invalid_grant") ||
    (error instanceof client.ClientError && error.code === "OAUTH_JWT_TIMESTAMP_CHECK_FAILED");
  if (isStale) throw new OidcError("expired");
  // The operator needs the provider's code, such as `invalid_client`.
  logError("The OpenID Connect provider failed", error, {
    code: z.object({ error: z.string() }).safeParse(error).data?.error,
  });
  throw new OidcError("unavailable");
}

/** Returns the provider's page for signing in. */
export async function beginAtProvider(): Promise<{ url: string; checks: Checks }> {
  const checks = {
    expectedState: client.randomState(),
    expectedNonce: client.randomNonce(),
    pkceCodeVerifier: client.randomPKCECodeVerifier(),
  };
  const url = client.buildAuthorizationUrl(await discover().catch(explain), {
    redirect_uri: callbackUrl().href,
    scope: "openid email profile",
    state: checks.expectedState,
    nonce: checks.expectedNonce,
    code_challenge: await client.calculatePKCECodeChallenge(checks.pkceCodeVerifier),
    code_challenge_method: "S256",
  });
  return { url: url.href, checks };
}

/** Exchanges the provider's answer, which is the callback's query, for who the person is. */
export async function finishAtProvider(search: string, checks: Checks): Promise<Vouched> {
  if (new URLSearchParams(search).get("state") !== checks.expectedState) throw new OidcError("expired");
  const config = await discover().catch(explain);
  const tokens = await client.authorizationCodeGrant(config, new URL(search, callbackUrl()), checks).catch(explain);
  const { iss: issuer = "", sub = "", ...ofToken } = tokens.claims() ?? {};
  let claims = Claims.parse(ofToken);
  const isVerified = () => claims.email_verified || claims.xms_edov;
  // A provider may keep the address, or that it is verified, out of the ID token.
  if (!(claims.email && isVerified()) && config.serverMetadata().userinfo_endpoint)
    claims = Claims.parse(await client.fetchUserInfo(config, tokens.access_token, sub).catch(explain));
  return { issuer, subject: `${issuer} ${sub}`, email: isVerified() ? claims.email : undefined, name: claims.name };
}
