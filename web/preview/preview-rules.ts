import type { ServerAction, ServerState } from "../../worker/protocol/api/preview.ts";

export function isAllowed(action: ServerAction, status: ServerState["status"] | undefined): boolean {
  if (action === "start") return status !== "running";
  if (action === "stop") return status === "running" || status === "starting";
  return true;
}

/** An app that an import is about to replace may still be running, but it is not shown. */
export const showsApp = (server: Pick<ServerState, "status" | "phase"> | null) =>
  server?.status === "running" && server.phase?.name !== "fetching";

export function confidenceTone(confidence: number): "good" | "warn" | "bad" {
  if (confidence >= 0.9) return "good";
  return confidence >= 0.7 ? "warn" : "bad";
}

/** The route comes from the previewed page. Resolving it first keeps `..` from climbing out of the proxy's path. */
export function proxyPath(sessionId: string, route: string, version: number): string {
  const { pathname, search, hash } = new URL(route, "http://preview.invalid");
  const query = `${search ? `${search}&` : "?"}v=${version}`;
  return `/api/preview/proxy/${sessionId}/${pathname.replace(/^\/+/, "")}${query}${hash}`;
}
