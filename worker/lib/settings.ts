import { env } from "cloudflare:workers";
import { AppError } from "../protocol/common/errors.ts";
import { describeBadSetting, isLoopback, WorkerSettings } from "../protocol/common/settings.ts";

const NAMES = Object.keys(WorkerSettings.shape);

/** The decoded settings are cached, because a preview page makes hundreds of requests that each read them. */
let last: { given: unknown[]; decoded: WorkerSettings } | undefined;

export function settings(): WorkerSettings {
  const given = NAMES.map((name): unknown => Reflect.get(env, name));
  if (last?.given.every((value, index) => value === given[index])) return last.decoded;
  const result = WorkerSettings.safeParse(env);
  if (!result.success) throw new AppError("not_configured", describeBadSetting(result.error));
  last = { given, decoded: result.data };
  return result.data;
}

/** A local install serves one computer. Anything else is a deployment. */
export const isLocalInstall = () => isLoopback(new URL(settings().PUBLIC_URL).hostname);

export const secretKey = (name: "HOST_SECRET" | "AUTH_SECRET" | "CREDENTIAL_SECRET") =>
  new TextEncoder().encode(settings()[name]);
