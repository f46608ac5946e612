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
const Email = TypedEmail.regex(z.regexes.html5Email, "Enter an address such as name@company.com");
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
    created_at: z.iso.datetime(),
  })
  .meta({ id: "User" });
export type User = z.infer<typeof User>;

export const UpgradeRequest = z.object({ email: Email, password: NewPassword, full_name: FullName });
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
