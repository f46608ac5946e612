import { env } from "cloudflare:workers";
import { AppError } from "./protocol/errors.ts";
import { describeBadSetting, isLoopback, WorkerSettings } from "./protocol/settings.ts";

export function settings(): WorkerSettings {
  const result = WorkerSettings.safeParse(env);
  if (!result.success) throw new AppError("not_configured", describeBadSetting(result.error));
  return result.data;
}

/** A local install serves one computer. Anything else is a deployment. */
export const isLocalInstall = () => isLoopback(new URL(settings().PUBLIC_URL).hostname);

export const secretKey = (name: "HOST_SECRET" | "AUTH_SECRET" | "CREDENTIAL_SECRET") =>
  new TextEncoder().encode(settings()[name]);
