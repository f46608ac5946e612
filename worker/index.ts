import { app } from "./app.ts";
import { errorResponse } from "./http/errors.ts";
import { previewLabelOf } from "./preview/addresses.ts";
import { servePreview } from "./preview/proxy.ts";
import { AppError } from "./protocol/errors.ts";
import { isLoopback } from "./protocol/settings.ts";
import { isLocalInstall, settings } from "./settings.ts";

export { AccountObject } from "./codex-auth/account-object.ts";
export { SessionObject } from "./session-object/session-object.ts";

async function routeByHost(request: Request, env: Cloudflare.Env, ctx: ExecutionContext): Promise<Response> {
  const { hostname } = new URL(request.url);
  const { PUBLIC_URL } = settings();
  const isOurs = isLocalInstall() ? isLoopback(hostname) : hostname === new URL(PUBLIC_URL).hostname;
  if (isOurs) return app.fetch(request, env, ctx);
  const label = previewLabelOf(hostname);
  if (label !== undefined) return servePreview(request, label);
  // Also what stops a site that points its own name at this computer.
  throw new AppError("not_found", `reshape answers at ${PUBLIC_URL}. Set PUBLIC_URL to serve another address.`);
}

export default {
  fetch: (request, env, ctx) => routeByHost(request, env, ctx).catch(errorResponse),
} satisfies ExportedHandler<Cloudflare.Env>;
