import { type AuthResponse, isDemoEmail, type UpgradeRequest } from "../../worker/protocol/api/accounts.ts";
import { authApi } from "../lib/api/auth.ts";
import { errorText } from "../lib/api-error.ts";
import { forgetIdentity, identity } from "../lib/identity.ts";
import { queryClient } from "../lib/query-client.ts";
import { randomHex } from "../lib/random.ts";
import { persistedToken, storeToken } from "../lib/token-storage.ts";
import { demoCredentials } from "./credentials.ts";

async function adoptToken(token: string) {
  storeToken(token);
  identity.token = token;
  const user = await authApi.me();
  const isDemo = user.email !== null && isDemoEmail(user.email);
  identity.user = isDemo ? { ...user, user_type: "demo" } : user;
}

async function authenticate(call: () => Promise<AuthResponse>, failure: string) {
  identity.loading = true;
  identity.error = null;
  try {
    await adoptToken((await call()).access_token);
    queryClient.removeQueries({ type: "inactive" });
    void queryClient.invalidateQueries();
  } catch (error) {
    identity.error = errorText(error, failure);
    throw error;
  } finally {
    identity.loading = false;
  }
}

export const login = (email: string, password: string) =>
  authenticate(() => authApi.login(email, password), "Login failed");

/** The company's provider has left a new sign-in in the cookie. */
export const finishProviderSignIn = () => authenticate(authApi.tokenFromCookie, "Login failed");

/** A demo account is upgraded in place, and the server adopts a guest's sessions, so no work is lost. */
export function registerFullAccount(details: UpgradeRequest) {
  const call = identity.user?.user_type === "demo" ? authApi.upgrade : authApi.register;
  return authenticate(() => call(details), "Registration failed");
}

export function registerDemoAccount(email?: string) {
  const generated = demoCredentials(Date.now(), randomHex);
  const details = { email: email ?? generated.email, password: generated.password, user_type: "demo" as const };
  return authenticate(() => authApi.register(details), "Registration failed");
}

export const changePassword = (current: string, next: string) =>
  authenticate(() => authApi.changePassword(current, next), "Failed to change the password");

export async function logout() {
  // Signing out of this browser must work even when the server cannot be told.
  await authApi.logout().catch(() => undefined);
  forgetIdentity();
}

/** Takes over a token that another tab stored. */
export async function followPersistedToken() {
  const token = persistedToken();
  if (token === null) return forgetIdentity();
  const previousId = identity.user?.id;
  await adoptToken(token).catch(() => undefined);
  if (identity.user?.id !== previousId) await queryClient.resetQueries();
}

let restoration: Promise<void> | null = null;

/**
 * Renews the persisted token and loads its user. The HTTP client discards a token that the server refuses.
 * After a network failure there is no user, but the token stays: a demo account has no other way back in.
 */
export function restoreIdentity(): Promise<void> {
  const token = persistedToken();
  if (token === null || identity.user) {
    identity.restoring = false;
    return Promise.resolve();
  }
  restoration ??= renew(token).finally(() => {
    restoration = null;
    identity.restoring = false;
  });
  return restoration;
}

async function renew(token: string) {
  storeToken(token);
  try {
    await adoptToken((await authApi.refresh()).access_token);
  } catch (error) {
    console.warn("The sign-in could not be restored.", error);
  }
}
