import * as z from "zod";
import { MAX_PASSWORD_CHARS, MAX_TITLE_CHARS, MIN_PASSWORD_CHARS } from "../common/limits.ts";

const DEMO_ADDRESS = "demo@reshape.local";
export const DEMO_DOMAIN = "demo.reshape.local";

export const isDemoEmail = (email: string) => email === DEMO_ADDRESS || email.endsWith(`@${DEMO_DOMAIN}`);

/** Tells whether these look like the page's generated demo credentials: a made-up address and 128 random bits. */
export const areGenerated = (email: string, password: string) =>
  email.endsWith(`@${DEMO_DOMAIN}`) && /^Demo\d{6}-[\da-f]{32}$/.test(password);

/** Returns the rules that a new password breaks, as the sign-up form words them. */
export function passwordProblems(password: string): string[] {
  return [
    [...password].length < MIN_PASSWORD_CHARS && `Password must be at least ${MIN_PASSWORD_CHARS} characters long`,
    !/\p{L}/u.test(password) && "Password must contain at least one letter",
    !/\p{Nd}/u.test(password) && "Password must contain at least one number",
  ].filter((problem) => problem !== false);
}

const TypedEmail = z.string().trim().toLowerCase().max(254);
export const Email = TypedEmail.regex(z.regexes.html5Email, "Enter an address such as name@company.com");
const TypedPassword = z.string().min(1).max(MAX_PASSWORD_CHARS);
const NewPassword = z
  .string()
  .max(MAX_PASSWORD_CHARS)
  .superRefine((password, context) => {
    for (const message of passwordProblems(password)) context.addIssue({ code: "custom", message });
  });
const FullName = z.string().trim().max(MAX_TITLE_CHARS).nullish();

export const UserType = z.enum(["connected", "demo", "guest"]);
export type UserType = z.infer<typeof UserType>;

export const User = z
  .object({
    id: z.string(),
    email: z.string().nullable().describe("Null for a guest"),
    full_name: z.string().nullable(),
    user_type: UserType,
    has_password: z.boolean(),
    created_at: z.iso.datetime(),
  })
  .meta({ id: "User" });
export type User = z.infer<typeof User>;

export const UpgradeRequest = z.object({
  email: Email,
  password: NewPassword,
  full_name: FullName,
  invitation: z.string().max(200).optional().describe("The token of an invitation, whose app the account joins"),
});
export type UpgradeRequest = z.infer<typeof UpgradeRequest>;

export const RegisterRequest = UpgradeRequest.extend({ user_type: z.enum(["connected", "demo"]).optional() });
export type RegisterRequest = z.infer<typeof RegisterRequest>;

export const LoginRequest = z.object({ email: TypedEmail.min(1), password: TypedPassword });
export const ChangePasswordRequest = z.object({ current_password: TypedPassword, new_password: NewPassword });

export const AuthResponse = z
  .object({ access_token: z.string(), token_type: z.literal("bearer"), expires_in: z.number().describe("Seconds") })
  .meta({ id: "AuthResponse" });
export type AuthResponse = z.infer<typeof AuthResponse>;

export const GuestStatus = z.object({ is_guest: z.boolean() });

export const MessageLimitStatus = z
  .object({
    limit: z.number().nullable().describe("Model turns per rolling day; null when unlimited"),
    used: z.number(),
    remaining: z.number().nullable(),
    resets_at: z.iso.datetime().nullable().describe("When the oldest counted turn stops counting"),
  })
  .meta({ id: "MessageLimitStatus" });
export type MessageLimitStatus = z.infer<typeof MessageLimitStatus>;

export const ResetMessageCountQuery = z.object({
  email: TypedEmail.optional().describe("Whose count to reset; needs the X-Admin-Token header"),
});

export const SignInOptions = z
  .object({
    needs_invitation: z.boolean().describe("A new account needs one"),
    has_demo: z.boolean().describe("Guests and demo accounts may enter"),
    has_passwords: z.boolean(),
    provider: z.string().nullable().describe("The name of the company's sign-in"),
  })
  .meta({ id: "SignInOptions" });
export type SignInOptions = z.infer<typeof SignInOptions>;

/** A sign-in through the company's provider comes back with one of these codes, so that no address can put words on our page. */
export const OIDC_FAILURES = {
  refused: "Your company's sign-in refused the request, or it was cancelled.",
  expired: "That sign-in has expired, or was used already. Please start again.",
  unavailable: "Your company's sign-in is not answering, or is not set up correctly. Tell whoever runs this reshape.",
  unverified: "Your company's sign-in did not confirm your email address. Tell whoever runs this reshape.",
  domain: "That email address is not one of this company's. Sign in with your work account.",
  taken: "That email address belongs to another person's account here. Tell whoever runs this reshape.",
  uninvited: "A new account needs an invitation here. Ask an app's owner for a link.",
  disabled: "This account is disabled. Ask whoever runs this reshape.",
};
export type OidcFailure = keyof typeof OIDC_FAILURES;
