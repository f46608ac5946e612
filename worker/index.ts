import { errorResponse } from "./lib/errors.ts";
import { previewLabelOf } from "./lib/preview-addresses.ts";
import { isLocalInstall, settings } from "./lib/settings.ts";
import { AppError } from "./protocol/common/errors.ts";
import { isLoopback } from "./protocol/common/settings.ts";
import { app } from "./routes/app.ts";
import { servePreview } from "./routes/preview-proxy.ts";
import { serveSite } from "./routes/site-files.ts";
import { isSiteLabel } from "./sites/addresses.ts";

export { AccountObject } from "./objects/account-object.ts";
export { AppObject } from "./objects/app-object.ts";
export { SessionObject } from "./objects/session-object.ts";

async function routeByHost(request: Request, env: Cloudflare.Env, ctx: ExecutionContext): Promise<Response> {
  const { hostname } = new URL(request.url);
  const { PUBLIC_URL } = settings();
  const isOurs = isLocalInstall() ? isLoopback(hostname) : hostname === new URL(PUBLIC_URL).hostname;
  if (isOurs) return app.fetch(request, env, ctx);
  const label = previewLabelOf(hostname);
  if (label !== undefined) return (isSiteLabel(label) ? serveSite : servePreview)(request, label);
  // Refusing unknown host names also blocks DNS rebinding.
  throw new AppError("not_found", `reshape answers at ${PUBLIC_URL}. Set PUBLIC_URL to serve another address.`);
}

export default {
  fetch: (request, env, ctx) => routeByHost(request, env, ctx).catch(errorResponse),
} satisfies ExportedHandler<Cloudflare.Env>;
