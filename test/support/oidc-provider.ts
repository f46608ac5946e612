import { once } from "node:events";
import { createServer } from "node:http";
import { exportJWK, generateKeyPair } from "jose";
import Provider from "oidc-provider";

const CLIENT = { client_id: "reshape", client_secret: "dummy-client-secret" };

/** A real OpenID Connect provider on loopback. Whoever is named in `signsIn` signs in, and with nobody it refuses. */
export async function startOidcProvider() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  const state = { signsIn: undefined };
  const people = new Map();
  const { privateKey } = await generateKeyPair("RS256", { extractable: true });

  /** The client's address is known only once the product has a port. */
  async function admit(productUrl) {
    const provider = new Provider(url, {
      clients: [{ ...CLIENT, redirect_uris: [`${productUrl}/api/auth/oidc/callback`] }],
      jwks: { keys: [await exportJWK(privateKey)] },
      cookies: { keys: ["dummy-cookie-key"] },
      features: { devInteractions: { enabled: false } },
      pkce: { required: () => true },
      claims: { email: ["email", "email_verified"], profile: ["name"] },
      ttl: { IdToken: 600, AccessToken: 600, Grant: 600, Interaction: 600, Session: 600 },
      findAccount: (_, accountId) => ({ accountId, claims: () => people.get(accountId) }),
    });
    async function interact(request, response) {
      const person = state.signsIn;
      if (!person) return provider.interactionFinished(request, response, { error: "access_denied" });
      people.set(person.sub, person);
      const grant = new provider.Grant({ accountId: person.sub, clientId: CLIENT.client_id });
      grant.addOIDCScope("openid email profile");
      const result = { login: { accountId: person.sub }, consent: { grantId: await grant.save() } };
      return provider.interactionFinished(request, response, result);
    }
    const serve = provider.callback();
    server.removeAllListeners("request");
    server.on("request", (request, response) =>
      (request.url.startsWith("/interaction/") ? interact : serve)(request, response),
    );
    return provider;
  }

  return Object.assign(state, {
    url,
    settings: { OIDC_ISSUER: url, OIDC_CLIENT_ID: CLIENT.client_id, OIDC_CLIENT_SECRET: CLIENT.client_secret },
    admit,
    close() {
      server.close();
      server.closeAllConnections();
    },
  });
}
