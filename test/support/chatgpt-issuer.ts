import { createHash, randomUUID } from "node:crypto";
import { Hono } from "hono";
import { html } from "hono/html";
import { exportJWK, generateKeyPair, SignJWT } from "jose";

const RESOURCE = "https://api.openai.com/v1";
const IDENTITY_SCOPES = "openid profile email offline_access resource.invoke";
const ALL_SCOPES = `${IDENTITY_SCOPES} chatgpt.tokens.use.direct`;

/** Stands in for OpenAI's sign-in, and refuses what its documentation says that it refuses. */
export async function createChatGptIssuer(approvedClient?: { id: string; secret: string; redirectUri: string }) {
  const { publicKey, privateKey } = await generateKeyPair("RS256");
  const issuedClients = new Set<string>();
  const codes = new Map();
  const grants = [];

  const state = {
    /** Who signs in next. */
    account: { sub: "user-1", email: "pat@example.com", plan: "plus" },
    accessTokenSeconds: 3_600,
    idTokenOverrides: {},
    isDown: false,
    authorizations: [],
    refreshes: 0,
    grants,
    isLiveToken: (token) => grants.some((grant) => grant.accessToken === token && !grant.revoked && !grant.expired),
    expireAccessTokens() {
      for (const grant of grants) grant.expired = true;
    },
  };

  function validateAuthorization(query) {
    const isApproved = query.client_id === approvedClient?.id;
    const isFirst = query.client_id === "dynamic_agent_client";
    const rules = {
      client_id: isApproved || isFirst || issuedClients.has(query.client_id),
      agent_name_hint: isFirst === Boolean(query.agent_name_hint),
      ext_agent_host_id: /^urn:uuid:[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[\da-f]{4}-[\da-f]{12}$/.test(
        query.ext_agent_host_id,
      ),
      redirect_uri: isApproved
        ? query.redirect_uri === approvedClient.redirectUri
        : /^http:\/\/127\.0\.0\.1:\d+\/auth\/callback$/.test(query.redirect_uri),
      response_type: query.response_type === "code",
      scope: query.scope === ALL_SCOPES,
      resource: query.resource === RESOURCE,
      state: query.state && !state.authorizations.some((earlier) => earlier.state === query.state),
      nonce: query.nonce,
      code_challenge: query.code_challenge_method === "S256" && /^[\w-]{43}$/.test(query.code_challenge),
    };
    return Object.keys(rules).find((name) => !rules[name]);
  }

  function rotate(grant) {
    Object.assign(grant, { accessToken: `at_${randomUUID()}`, refreshToken: `rt_${randomUUID()}`, expired: false });
    const tokens = { access_token: grant.accessToken, refresh_token: grant.refreshToken };
    return { ...tokens, token_type: "Bearer", expires_in: state.accessTokenSeconds };
  }

  const app = new Hono();
  app.use((c, next) => (state.isDown ? Promise.resolve(c.json({ error: "server_error" }, 503)) : next()));
  app.get("/.well-known/jwks.json", async (c) => c.json({ keys: [{ ...(await exportJWK(publicKey)), kid: "one" }] }));

  app.get("/api/accounts/authorize", (c) => {
    const query = c.req.query();
    const fault = validateAuthorization(query);
    if (fault) return c.text(`invalid_authorize_request: ${fault}`, 400);
    const decide = `/decide/${state.authorizations.push(query) - 1}`;
    return c.html(html`<title>Sign-in stand-in</title>
      <a href="${decide}/allow">Allow</a> <a href="${decide}/identity">Share my name only</a> <a href="${decide}/deny">Deny</a>`);
  });

  app.get("/decide/:index/:decision", (c) => {
    const query = state.authorizations[Number(c.req.param("index"))];
    const back = new URL(query.redirect_uri);
    back.searchParams.set("state", query.state);
    if (c.req.param("decision") === "deny") return c.redirect(`${back}&error=access_denied`);
    const isFirst = query.client_id === "dynamic_agent_client";
    const clientId = isFirst ? `oaiapp_${randomUUID()}` : query.client_id;
    issuedClients.add(clientId);
    const code = randomUUID();
    const scope = c.req.param("decision") === "allow" ? ALL_SCOPES : IDENTITY_SCOPES;
    codes.set(code, { query, clientId, scope, account: { ...state.account } });
    return c.redirect(`${back}&code=${code}${isFirst ? `&client_id=${clientId}` : ""}`);
  });

  app.post("/api/accounts/oauth/:action", async (c, next) => {
    const { client_id } = await c.req.parseBody();
    const expected = approvedClient && `Basic ${btoa(`${approvedClient.id}:${approvedClient.secret}`)}`;
    const isKnown = issuedClients.has(client_id) && c.req.header("authorization") === expected;
    return isKnown ? next() : c.json({ error: "invalid_client" }, 401);
  });

  app.post("/api/accounts/oauth/token", async (c) => {
    const form = await c.req.parseBody();
    if (form.resource !== RESOURCE || form.scope) return c.json({ error: "invalid_request" }, 400);
    if (form.grant_type === "refresh_token") {
      state.refreshes++;
      const grant = grants.find(
        ({ refreshToken, clientId }) => refreshToken === form.refresh_token && clientId === form.client_id,
      );
      if (!grant || grant.revoked)
        return c.json({ error: grant ? "refresh_token_invalidated" : "refresh_token_reused" }, 400);
      return c.json(rotate(grant));
    }

    const issued = codes.get(form.code);
    codes.delete(form.code);
    const challenge = createHash("sha256").update(`${form.code_verifier}`).digest("base64url");
    const isValid =
      form.grant_type === "authorization_code" &&
      issued?.clientId === form.client_id &&
      issued.query.redirect_uri === form.redirect_uri &&
      issued.query.code_challenge === challenge;
    if (!isValid || issued.account.plan === "free") return c.json({ error: "invalid_grant" }, 400);

    const { sub, email } = issued.account;
    const claims = { sub, email, nonce: issued.query.nonce, iss: new URL(c.req.url).origin, aud: issued.clientId };
    const id_token = await new SignJWT({ ...claims, ...state.idTokenOverrides })
      .setProtectedHeader({ alg: "RS256", kid: "one" })
      .setExpirationTime("1h")
      .sign(privateKey);
    const grant = { clientId: issued.clientId, revoked: false };
    grants.push(grant);
    return c.json({ ...rotate(grant), id_token, scope: issued.scope });
  });

  app.post("/api/accounts/oauth/revoke", async (c) => {
    const { token, token_type_hint } = await c.req.parseBody();
    if (token_type_hint !== "refresh_token") return c.json({ error: "invalid_request" }, 400);
    for (const grant of grants) grant.revoked ||= grant.refreshToken === token;
    return c.body(null, 200);
  });

  return Object.assign(state, { fetch: app.fetch });
}
