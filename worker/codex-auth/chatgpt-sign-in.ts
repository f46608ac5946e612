import { randomBytes } from "node:crypto";
import * as z from "zod";
import { logError } from "../lib/log.ts";
import { isLocalInstall, settings } from "../lib/settings.ts";
import { HOUR_MS } from "../lib/time.ts";
import type { SignInResult } from "../protocol/api/codex-auth.ts";
import { Sealed } from "../storage/vault.ts";
import {
  Attempt,
  authorizeUrl,
  exchangeCode,
  IssuerRefusal,
  PLAN_SCOPE,
  revoke,
  verifyIdentity,
} from "./chatgpt-issuer.ts";
import type { ChatGptPlan } from "./chatgpt-plan.ts";

/** An hour leaves the user time to find a password or a second factor. */
const ATTEMPT_LIFETIME_MS = HOUR_MS;
const MAX_OPEN_ATTEMPTS = 5;

/** The registration outlasts a sign-in, because OpenAI asks that a removed connection's client id be reused. */
const Registration = z.object({
  clientId: z.string().optional(),
  subject: z.string().optional(),
  email: z.string().optional(),
  planUseDeclined: z.boolean().optional(),
});

export const Callback = z.object({
  state: z.string().max(200),
  code: z.string().optional(),
  client_id: z.string().optional(),
  error: z.string().optional(),
});
export type Callback = z.infer<typeof Callback>;

export type SignInStart = { userId: string; hostId: string; redirectUri: string; appOrigin: string };

/** If `authUrl` is set, the user is redirected there to authorise again. */
export type SignInEnd = { result: SignInResult; appOrigin?: string; authUrl?: string };

const randomText = () => randomBytes(32).toString("base64url");

/** The callback gets no cookie on 127.0.0.1, so the `state` parameter identifies the user. */
export const userIdOfState = (state: string) => z.uuid().safeParse(state.split(".")[0]).data;

/** OpenAI allows plan use without approval only to apps on the user's own computer. */
export const offersChatGpt = () => isLocalInstall() || settings().CHATGPT_CLIENT_ID !== undefined;

export class ChatGptSignIn {
  private readonly attempts;
  private readonly registration;

  constructor(
    storage: SyncKvStorage,
    private readonly plan: ChatGptPlan,
  ) {
    this.attempts = new Sealed(storage, "chatgpt-attempts", z.array(Attempt));
    this.registration = new Sealed(storage, "chatgpt-registration", Registration);
  }

  async begin({ userId, hostId, redirectUri, appOrigin }: SignInStart, isSecondTry = false): Promise<string> {
    const known = await this.registration.get();
    const attempt = {
      state: `${userId}.${randomText()}`,
      nonce: randomText(),
      verifier: randomText(),
      redirectUri,
      appOrigin,
      hostId,
      isSecondTry,
      clientId: settings().CHATGPT_CLIENT_ID ?? known?.clientId,
      startedAt: Date.now(),
    };
    await this.attempts.set([...((await this.attempts.get()) ?? []), attempt].slice(-MAX_OPEN_ATTEMPTS));
    return authorizeUrl(attempt, { hostId, loginHint: known?.email, askConsentAgain: known?.planUseDeclined ?? false });
  }

  async finish(callback: Callback): Promise<SignInEnd> {
    const attempts = (await this.attempts.get()) ?? [];
    const attempt = attempts.find(({ state }) => state === callback.state);
    if (!attempt) return { result: "expired" };
    await this.attempts.set(attempts.filter((other) => other !== attempt));
    const result = await this.complete(attempt, callback).catch((error): SignInResult => {
      if (error instanceof IssuerRefusal && error.reason === "invalid_grant") return "code_refused";
      logError("A ChatGPT sign-in failed", error);
      return "failed";
    });
    // OpenAI's remedy for a refused code is a fresh authorisation, with the client id that it has issued.
    const userId = userIdOfState(attempt.state);
    const { hostId, appOrigin } = attempt;
    const triesAgain = result === "code_refused" && !attempt.isSecondTry && userId && hostId;
    return {
      result,
      appOrigin,
      authUrl: triesAgain ? await this.begin({ ...attempt, userId, hostId }, true) : undefined,
    };
  }

  cancelAttempts() {
    this.attempts.clear();
  }

  private async complete(attempt: Attempt, { code, client_id: issuedId, error }: Callback): Promise<SignInResult> {
    if (Date.now() - attempt.startedAt > ATTEMPT_LIFETIME_MS) return "expired";
    if (error === "access_denied") return "denied";
    const clientId = attempt.clientId ?? issuedId;
    if (!code || !clientId || (issuedId ?? clientId) !== clientId) return "failed";

    const earlier = await this.registration.get();
    const known = earlier?.clientId === clientId ? earlier : { clientId };
    await this.registration.set(known);

    const reply = await exchangeCode(clientId, code, attempt);
    const { sub: subject, email } = await verifyIdentity(reply.id_token, clientId, attempt.nonce);
    if (known.subject && known.subject !== subject && !settings().CHATGPT_CLIENT_ID) {
      // An issued client id belongs to one ChatGPT account. Clearing it lets the next try register another.
      this.registration.clear();
      await revoke(clientId, reply.refresh_token);
      return "failed";
    }
    if (!reply.scope?.split(" ").includes(PLAN_SCOPE)) {
      await this.registration.set({ ...known, planUseDeclined: true });
      await revoke(clientId, reply.refresh_token);
      return "plan_use_declined";
    }
    await this.plan.save({ clientId, email }, reply);
    await this.registration.set({ clientId, subject, email });
    return known.subject ? "connected" : "connected_first_time";
  }
}
