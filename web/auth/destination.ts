import { dismissToast, toast } from "../ui/toasts.tsx";

const KEY = "sign-in-destination";
const EXPLANATION_MS = 10_000;
const NEEDS_SIGN_IN = /^\/(apps|chat|dashboard|invite)(\/|$)/;

export function rememberPage() {
  if (NEEDS_SIGN_IN.test(location.pathname)) sessionStorage.setItem(KEY, location.pathname);
}

/** Tells the user why they had to leave the page, and remembers the page for after the sign-in. */
export function interruptForSignIn(explanation: string) {
  rememberPage();
  toast("warn", explanation, EXPLANATION_MS);
}

/** Returns the page that the user was on the way to, and forgets it. */
export function resumeAfterSignIn(): string | null {
  const destination = sessionStorage.getItem(KEY);
  sessionStorage.removeItem(KEY);
  dismissToast();
  return destination;
}
