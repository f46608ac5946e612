import { requireInvitation } from "../apps/invitations.ts";
import type { UserRow } from "../db/schema.ts";
import { settings } from "../lib/settings.ts";
import { OIDC_FAILURES, type SignInOptions } from "../protocol/api/accounts.ts";
import { AppError } from "../protocol/common/errors.ts";

export function signInOptions(): SignInOptions {
  const { SIGN_UP, OIDC_ISSUER, OIDC_NAME, OIDC_ONLY } = settings();
  return {
    needs_invitation: SIGN_UP === "invitation",
    has_demo: SIGN_UP === "open" && !OIDC_ONLY,
    has_passwords: !OIDC_ONLY,
    provider: OIDC_ISSUER ? OIDC_NAME : null,
  };
}

/** Guests and demo accounts from before sign-up was closed are shut out too. Their work comes along if they sign in. */
export const isAdmitted = ({ userType }: Pick<UserRow, "userType">) =>
  userType === "connected" || signInOptions().has_demo;

export function requireDemo() {
  if (!signInOptions().has_demo)
    throw new AppError("forbidden", "This reshape has no guests or demo accounts. Sign in to use it.");
}

export function requirePasswords() {
  const { has_passwords, provider } = signInOptions();
  if (!has_passwords) throw new AppError("forbidden", `This reshape has no passwords. Sign in with ${provider}.`);
}

/** Call this before a full account is made. */
export async function requireWelcome(invitation: string | undefined) {
  if (invitation) await requireInvitation(invitation);
  else if (signInOptions().needs_invitation) throw new AppError("forbidden", OIDC_FAILURES.uninvited);
}
