import type { Clock } from "../lib/clock.ts";

const POLL_INTERVAL_MS = 1_500;
const POLL_LIMIT_MS = 60_000;

type LoginStart = { auth_url: string; auth_path: string };

export interface LoginDeps {
  isSignedIn: boolean;
  openPopup(): { navigate(address: string): void; close(): void } | null;
  start(): Promise<LoginStart>;
  startDemo(): Promise<LoginStart>;
}

/** Opens the popup and points it at the login. Returns what went wrong, or null. */
export async function openLogin(deps: LoginDeps): Promise<string | null> {
  // This must precede any await, because browsers allow a popup only as the direct result of a click.
  const popup = deps.openPopup();
  if (!popup) return "Popup blocked. Please allow popups for this site.";

  const fail = (text: string) => {
    popup.close();
    return text;
  };
  const started = await (deps.isSignedIn ? deps.start().catch(deps.startDemo) : deps.startDemo()).catch(() => null);
  if (!started) return fail(deps.isSignedIn ? "Failed to start Codex login" : "Failed to open Codex demo login");

  const address = started.auth_path || started.auth_url;
  if (!address) {
    return fail(
      deps.isSignedIn ? "Failed to open Codex login" : "Demo login did not return an auth URL. Please try again.",
    );
  }
  popup.navigate(address);
  return null;
}

/** The popup cannot be watched once it has left our origin, so the server is asked instead. */
export async function pollUntilConnected(clock: Clock, isConnected: () => Promise<boolean>, signal: AbortSignal) {
  const deadline = clock.now() + POLL_LIMIT_MS;
  while (clock.now() < deadline) {
    await new Promise<void>((resolve) => clock.after(POLL_INTERVAL_MS, resolve));
    if (signal.aborted || (await isConnected().catch(() => false))) return;
  }
}

export const saysNotConnected = (text: string) => /unauthorized|not logged|login required|\b401\b/i.test(text);
