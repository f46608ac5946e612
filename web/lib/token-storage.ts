const STATE_KEY = "auth-storage";
const HEADER_KEY = "auth_token";

/** Returns the token that survives a page load. */
export function persistedToken(): string | null {
  try {
    const state: unknown = JSON.parse(localStorage.getItem(STATE_KEY) ?? "null");
    const token = typeof state === "object" && state !== null && "token" in state ? state.token : null;
    return typeof token === "string" ? token : null;
  } catch {
    return null;
  }
}

/** The token is read for each request, so that one renewed in another tab is used at once. */
export const requestToken = () => localStorage.getItem(HEADER_KEY);

export function storeToken(token: string | null) {
  if (token === null) {
    localStorage.removeItem(HEADER_KEY);
    localStorage.removeItem(STATE_KEY);
  } else {
    localStorage.setItem(HEADER_KEY, token);
    localStorage.setItem(STATE_KEY, JSON.stringify({ token }));
  }
}

export function onTokenChangedElsewhere(listener: () => void) {
  const filter = (event: StorageEvent) => {
    if (event.key === STATE_KEY || event.key === null) listener();
  };
  addEventListener("storage", filter);
  return () => removeEventListener("storage", filter);
}
