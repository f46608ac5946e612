import { setTimeout } from "node:timers/promises";
import { SignJWT } from "jose";
import * as z from "zod";
import { followOperatorProxy } from "../../sandbox-host/sandbox/egress/operator-proxy.ts";
import { ErrorBody } from "../../worker/protocol/common/errors.ts";
import { Address, setting } from "../../worker/protocol/common/settings.ts";
import { USER_AGENT } from "../../worker/protocol/host/calls.ts";
import { OPERATOR_AUDIENCE } from "../../worker/protocol/operator/calls.ts";
import { refuse } from "../boot/refusal.mjs";
import { decodeSettings, generatedSecrets, loadSettings } from "../launcher/settings.ts";

/** The delays add up to about half a minute, which outlasts a restart of the Worker. */
const RETRY_DELAYS_MS = [200, 1_000, 2_000, 4_000, 8_000, 15_000];
const TIMEOUT_MS = 300_000;

/** This failure is told to the operator as it is. */
export class Refusal extends Error {
  readonly status: number | undefined;

  constructor(sentence: string, status?: number) {
    super(sentence);
    this.status = status;
  }
}

/** Calls the running reshape that the settings name: the one at PUBLIC_URL, or else this computer's. */
export class Instance {
  readonly url: string;
  private readonly key: Uint8Array;
  private hasAnswered = false;

  constructor() {
    const { port, dataDir, env } = loadSettings();
    const named = decodeSettings(z.object({ PUBLIC_URL: setting(Address.optional()) }), env);
    this.url = named.PUBLIC_URL ?? `http://localhost:${port}`;
    const secret =
      (env.AUTH_SECRET || generatedSecrets(dataDir).AUTH_SECRET)?.trim() ??
      refuse(
        `No reshape has its data in ${dataDir}: name its folder with --data-dir, or set PUBLIC_URL and AUTH_SECRET.`,
      );
    this.key = new TextEncoder().encode(secret);
    followOperatorProxy(env);
  }

  /** A call is repeated only once the instance has answered another, so that a wrong address is told at once. */
  async bytes(method: string, path: string, body?: Uint8Array<ArrayBuffer> | string): Promise<Buffer<ArrayBuffer>> {
    for (let tries = 0; ; tries++) {
      try {
        return await this.send(method, path, body);
      } catch (error) {
        const delay = RETRY_DELAYS_MS[tries];
        if (error instanceof Refusal && (error.status ?? 0) < 500) throw error;
        if (this.hasAnswered && delay !== undefined) await setTimeout(delay);
        else throw error instanceof Refusal ? error : new Refusal(this.notAnswering(error));
      }
    }
  }

  async call<Value>(answer: z.ZodType<Value>, method: string, path: string, body?: object): Promise<Value> {
    return answer.parse(JSON.parse(`${await this.bytes(method, path, body && JSON.stringify(body))}`));
  }

  private notAnswering(error: unknown) {
    const { code } = z.object({ code: z.string() }).safeParse(Object(error).cause).data ?? {};
    return `reshape is not answering at ${this.url}${code ? ` (${code})` : ""}: start it, or name it with --port or PUBLIC_URL.`;
  }

  private async send(method: string, path: string, body: Uint8Array<ArrayBuffer> | string | undefined) {
    const token = await new SignJWT()
      .setProtectedHeader({ alg: "HS256" })
      .setAudience(OPERATOR_AUDIENCE)
      .setExpirationTime("5 minutes")
      .sign(this.key);
    const headers = { authorization: `Bearer ${token}`, "user-agent": USER_AGENT };
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const response = await fetch(`${this.url}/api/operator${path}`, {
      method,
      body,
      headers,
      signal,
      redirect: "error",
    });
    const { ok, status } = response;
    if (!ok) {
      const { detail } = ErrorBody.safeParse(await response.json().catch(() => null)).data ?? {};
      throw new Refusal(detail ?? `${this.url} answered ${status}.`, status);
    }
    this.hasAnswered = true;
    return Buffer.from(await response.arrayBuffer());
  }
}
