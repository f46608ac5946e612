import * as z from "zod";
import { logError } from "../lib/log.ts";
import { MINUTE_MS } from "../lib/time.ts";
import type { AccessDenial } from "../protocol/host/model-access.ts";
import { Sealed } from "../storage/vault.ts";
import { IssuerRefusal, refreshTokens, revoke, type TokenReply } from "./chatgpt-issuer.ts";

/** Refreshing this early lets a slow model call finish on the token that it started with. */
const REFRESH_AHEAD_MS = 5 * MINUTE_MS;

const SIGN_IN_IS_OVER = [
  "invalid_grant",
  "invalid_refresh_token",
  "token_expired",
  "refresh_token_expired",
  "refresh_token_invalidated",
  "refresh_token_reused",
];

const Tokens = z.object({
  clientId: z.string(),
  email: z.string().optional(),
  accessToken: z.string(),
  refreshToken: z.string(),
  expiresAt: z.number(),
  refreshAt: z.number(),
});
type Account = Pick<z.infer<typeof Tokens>, "clientId" | "email">;

/** Holds the tokens of a user's ChatGPT plan. A refresh token works once, so calls must not overlap. */
export class ChatGptPlan {
  private readonly tokens;

  constructor(storage: SyncKvStorage) {
    this.tokens = new Sealed(storage, "chatgpt-tokens", Tokens);
  }

  async account(): Promise<Account | undefined> {
    const tokens = await this.tokens.get();
    return tokens && { clientId: tokens.clientId, email: tokens.email };
  }

  async save({ clientId, email }: Account, reply: TokenReply) {
    const expiresAt = Date.now() + reply.expires_in * 1_000;
    const refreshAt = Math.min(expiresAt, Math.max(expiresAt - REFRESH_AHEAD_MS, reply.earliest_refresh_at ?? 0));
    const { access_token: accessToken, refresh_token: refreshToken } = reply;
    await this.tokens.set({ clientId, email, accessToken, refreshToken, expiresAt, refreshAt });
  }

  /** Returns an access token, refreshing it if needed, or undefined when no plan is connected. */
  async bearer(rejected?: string): Promise<{ bearer: string } | { denial: AccessDenial } | undefined> {
    const tokens = await this.tokens.get();
    if (!tokens) return undefined;
    const usable = tokens.accessToken !== rejected && Date.now() < tokens.expiresAt;
    if (usable && Date.now() < tokens.refreshAt) return { bearer: tokens.accessToken };
    try {
      const reply = await refreshTokens(tokens.clientId, tokens.refreshToken);
      await this.save(tokens, reply);
      return { bearer: reply.access_token };
    } catch (error) {
      if (error instanceof IssuerRefusal && SIGN_IN_IS_OVER.includes(error.reason)) {
        this.tokens.clear();
        return { denial: "sign_in_expired" };
      }
      logError("Could not refresh a ChatGPT sign-in", error);
      return usable ? { bearer: tokens.accessToken } : { denial: "model_unavailable" };
    }
  }

  /** Deletes our copy of the tokens. Returns false if OpenAI did not confirm their revocation. */
  async remove(): Promise<boolean> {
    const tokens = await this.tokens.get();
    this.tokens.clear();
    return !tokens || revoke(tokens.clientId, tokens.refreshToken);
  }
}
