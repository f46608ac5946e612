import { proxy } from "valtio";
import type { User } from "../../worker/protocol/api/accounts.ts";
import { queryClient } from "./query-client.ts";
import { persistedToken, storeToken } from "./token-storage.ts";

interface Identity {
  user: User | null;
  token: string | null;
  loading: boolean;
  error: string | null;
  /** This is true while a persisted token is being renewed at start-up. */
  restoring: boolean;
}

// The company's sign-in has just left a new cookie, which renewing an earlier token would replace.
if (globalThis.location?.search === "?provider=done") storeToken(null);

const token = persistedToken();

/** Holds who is signed in. A guest has no user here, because only the server can read a guest's cookie. */
export const identity = proxy<Identity>({ user: null, token, loading: false, error: null, restoring: token !== null });

export function clearAuthError() {
  identity.error = null;
}

export function forgetIdentity() {
  storeToken(null);
  identity.user = null;
  identity.token = null;
  identity.error = null;
  queryClient.clear();
}

const unauthorisedListeners = new Set<(wasSignedIn: boolean) => void>();

export function onUnauthorised(listener: (wasSignedIn: boolean) => void) {
  unauthorisedListeners.add(listener);
  return () => void unauthorisedListeners.delete(listener);
}

export function handleUnauthorised() {
  const wasSignedIn = identity.token !== null;
  forgetIdentity();
  for (const listener of unauthorisedListeners) listener(wasSignedIn);
}
