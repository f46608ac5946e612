import * as z from "zod";

/** This page of the web app opens in the Connect Codex popup. */
export const CONNECT_PATH = "/connect-codex";
export const CHATGPT_USAGE_URL = "https://chatgpt.com/settings/usage";

export const CodexStatus = z
  .object({
    connected: z.boolean(),
    status: z.enum(["connected", "not_connected"]),
    method: z.enum(["chatgpt", "api_key"]).nullable(),
    label: z.string().nullable().describe("The ChatGPT account's email, or the key's last characters"),
    chatgpt_available: z.boolean().describe("Whether this deployment may offer ChatGPT sign-in"),
    demo_key_available: z.boolean().describe("Whether the operator pays for this user's turns while not connected"),
    auth_url: z.string(),
    auth_path: z.string(),
  })
  .meta({ id: "CodexStatus" });
export type CodexStatus = z.infer<typeof CodexStatus>;

export const CodexLoginStart = z
  .object({ auth_url: z.string(), auth_path: z.string() })
  .meta({ id: "CodexLoginStart" });
export const ChatGptAuthorization = z.object({ auth_url: z.string() });
export const CodexSessionStatus = z.object({ success: z.boolean(), text: z.string() });
export const CodexDisconnected = z.object({
  success: z.boolean(),
  warning: z.string().nullable().describe("Set when OpenAI did not confirm that the sign-in is revoked"),
});

export const ApiKeyRequest = z.object({
  api_key: z
    .string()
    .trim()
    .max(1_024)
    .regex(/^[\x21-\x7e]+$/, "Paste the key alone, with no spaces or other text"),
});

/** The popup returns to CONNECT_PATH with one of these outcomes in the `result` query parameter. */
export const SignInResult = z.enum([
  "connected_first_time",
  "connected",
  "denied",
  "code_refused",
  "plan_use_declined",
  "expired",
  "failed",
]);
export type SignInResult = z.infer<typeof SignInResult>;
