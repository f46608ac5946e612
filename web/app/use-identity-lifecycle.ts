import { useEffect, useEffectEvent } from "react";
import { useNavigate } from "react-router";
import { interruptForSignIn } from "../auth/destination.ts";
import { identity, onUnauthorised } from "../lib/identity.ts";
import { onTokenChangedElsewhere } from "../lib/token-storage.ts";

// These load on demand, since a visitor on the landing page needs neither the HTTP client nor its schemas.
const authActions = () => import("../auth/auth-actions.ts");

function restore() {
  if (identity.token && !identity.user) void authActions().then((actions) => actions.restoreIdentity());
}

function explain(wasSignedIn: boolean): string {
  if (!wasSignedIn) return "Sign in to open that page.";
  return location.pathname === "/demo"
    ? "Your session token expired. Please sign in again and connect Codex from the dashboard."
    : "Your sign-in has ended. Please sign in again.";
}

/** Restores the sign-in at start-up, follows other tabs, and goes home on a 401. */
export function useIdentityLifecycle() {
  const navigate = useNavigate();
  const goHome = useEffectEvent((wasSignedIn: boolean) => {
    if (wasSignedIn || location.pathname !== "/") interruptForSignIn(explain(wasSignedIn));
    navigate("/", { replace: true });
  });

  useEffect(() => {
    const stopListening = onUnauthorised((wasSignedIn) => goHome(wasSignedIn));
    const stopFollowing = onTokenChangedElsewhere(() =>
      authActions().then((actions) => actions.followPersistedToken()),
    );
    restore();
    addEventListener("online", restore);
    addEventListener("focus", restore);
    return () => {
      stopListening();
      stopFollowing();
      removeEventListener("online", restore);
      removeEventListener("focus", restore);
    };
  }, []);
}
