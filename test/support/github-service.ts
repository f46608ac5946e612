import { passwordOf, startGitServer } from "./git-server.ts";
import { gitHubApi, TOKENS } from "./github-api.ts";

/** GitHub as an Enterprise server is laid out: the real git server, with the stand-in API under /api/v3. */
export async function startGitHub(port = 0) {
  async function gate(request, response, body) {
    if (/^\/(api\/v3\/|api\/graphql$|logs\/)/.test(request.url)) {
      const init = { method: request.method, headers: request.headers, body: body.length > 0 ? body : undefined };
      const answer = await api.fetch(new Request(git.url + request.url, init));
      return response.writeHead(answer.status, Object.fromEntries(answer.headers)).end(await answer.text());
    }
    const token = passwordOf(request);
    if (!Object.values(TOKENS).includes(token)) return response.writeHead(401, { "www-authenticate": "Basic" }).end();
    const [, organisation] = request.url.split("/");
    if (api.singleSignOn[organisation]) {
      const advice = `The \`${organisation}' organization has enabled or enforced SAML SSO.\nTo access this repository, visit ${git.url}/orgs/${organisation}/sso?authorization_request=1 and try your request again.\n`;
      return response.writeHead(403, { "content-type": "text/plain" }).end(advice);
    }
    const forbidden = api.policyRefusal(organisation, token);
    if (forbidden) return response.writeHead(403, { "content-type": "text/plain" }).end(forbidden);
    git.rules.refusesWorkflows = token === TOKENS.noWorkflows;
    if (request.url.includes("git-receive-pack") && token === TOKENS.readOnly)
      return response.writeHead(403, { "content-type": "text/plain" }).end("Write access to repository not granted.");
  }
  const git = await startGitServer({ gate, port });
  const api = gitHubApi(() => git.url, git);
  return { git, api, apiUrl: `${git.url}/api/v3` };
}
