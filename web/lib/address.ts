const FALLBACK_LOCAL_PORT = "8000";
export const LOOPBACK_HOSTS = new Set(["localhost", "127.0.0.1", "0.0.0.0", "[::1]"]);

/**
 * Returns the API's address: the deployment's setting, or else the page's own origin. A loopback name is replaced by
 * the page's host name, because cookies belong to one name.
 */
export function baseAddress(configured: string | undefined, pageOrigin: string): string {
  const page = URL.canParse(pageOrigin) ? new URL(pageOrigin) : null;
  if (!configured) return page?.origin ?? `http://localhost:${FALLBACK_LOCAL_PORT}`;

  const base = new URL(configured, page ?? undefined);
  if (LOOPBACK_HOSTS.has(base.hostname)) {
    base.hostname = page?.hostname ?? base.hostname;
    base.port ||= FALLBACK_LOCAL_PORT;
  }
  return base.href.replace(/\/$/, "");
}

export const socketAddress = (httpAddress: string) => httpAddress.replace(/^http/, "ws");
