import { setTimeout } from "node:timers/promises";
import * as z from "zod";
import {
  type ModelAccess,
  type ModelGrant,
  NO_TOKENS,
  type Payer,
  uncachedTokens,
} from "../../worker/protocol/host/model-access.ts";
import { TurnFailure } from "../turn-failure.ts";
import { classify, isTransient, ModelFailure, ServiceError } from "./failures.ts";

/** The limit counts uncached input plus output, and is several times what a large change takes. */
const MAX_TURN_TOKENS = 1_000_000;
/** This limit bounds a turn on a service that reports no usage. */
const MAX_TURN_CALLS = 200;
/** A run of transient failures is retried for this long. */
const MAX_RETRY_WINDOW_MS = 120_000;
/** With nothing paid for yet, an outage is better reported within seconds. */
const TRIES_BEFORE_ANY_ANSWER = 4;

const Usage = z.object({
  input_tokens: z.number(),
  output_tokens: z.number(),
  input_tokens_details: z.object({ cached_tokens: z.number().default(0) }).nullish(),
});

const StreamEvent = ServiceError.extend({
  type: z.string(),
  error: ServiceError.nullish(),
  response: z
    .object({
      usage: Usage.nullish().catch(undefined),
      error: ServiceError.nullish(),
      incomplete_details: z.object({ reason: z.string().nullish() }).nullish(),
    })
    .optional(),
});

type Listeners = { onAnswer?(): void; onDelay?(sentence: string | null): void };

const formatDuration = (ms: number) =>
  ms > MAX_RETRY_WINDOW_MS
    ? `${Math.ceil(ms / 60_000)} minutes`
    : ms > 1_000
      ? `${Math.ceil(ms / 1_000)} seconds`
      : "a second";

/** Tracks one turn's use of the model: who pays, how many tokens it has taken, and what went wrong. */
export class ModelMeter {
  /** A turn counts against the user's limit only when this is true. */
  answered = false;
  /** This is the last failure that was left for Codex to retry. */
  transientFailure: TurnFailure | undefined;
  model: string | undefined;
  readonly tokens = { ...NO_TOKENS };
  private lastGrant: ModelGrant | undefined;
  private calls = 0;
  private retry: { since: number; tries: number; notBefore: number } | undefined;
  private abort = new AbortController();
  private readonly askWorker: (rejected?: string) => Promise<ModelAccess>;
  private readonly listeners: Listeners;

  constructor(askWorker: (rejected?: string) => Promise<ModelAccess>, listeners: Listeners = {}) {
    this.askWorker = askWorker;
    this.listeners = listeners;
  }

  get payer(): Payer | undefined {
    return this.lastGrant?.payer;
  }

  /** This signal aborts with a TurnFailure when there is no point in going on. */
  get failed(): AbortSignal {
    return this.abort.signal;
  }

  /** Asks the Worker anew for each call, so that a refreshed token is picked up and a removed one is not used. */
  async grant(rejected?: string): Promise<ModelGrant> {
    const access = await this.askWorker(rejected);
    if (!access.granted) throw new TurnFailure(access.reason, access.detail);
    this.lastGrant = access;
    return access;
  }

  /** Reuses the last grant if there is one, since choosing a model needs no fresh token. */
  async anyGrant(): Promise<ModelGrant> {
    return this.lastGrant ?? this.grant();
  }

  /** Codex repeats a failed call by itself. The retry is held here for as long as the service has asked. */
  async admitCall(signal: AbortSignal) {
    if (++this.calls > MAX_TURN_CALLS || uncachedTokens(this.tokens) > MAX_TURN_TOKENS)
      throw new TurnFailure("turn_too_long");
    this.transientFailure = undefined;
    const waitMs = (this.retry?.notBefore ?? 0) - Date.now();
    if (waitMs > 0) await setTimeout(waitMs, undefined, { signal });
  }

  fail(failure: TurnFailure) {
    if (!isTransient(failure)) return this.giveUp(failure);
    const now = Date.now();
    const waitMs = failure instanceof ModelFailure ? failure.waitMs : undefined;
    const { since = now, tries = 0 } = this.retry ?? {};
    this.retry = { since, tries: tries + 1, notBefore: now + (waitMs ?? 0) };
    const isOutage = failure.reason === "model_unavailable" && waitMs === undefined && !this.answered;
    if (this.retry.notBefore - since > MAX_RETRY_WINDOW_MS || (isOutage && tries + 1 >= TRIES_BEFORE_ANY_ANSWER)) {
      return this.giveUp(
        waitMs ? new TurnFailure(failure.reason, `It asks for a wait of ${formatDuration(waitMs)}.`) : failure,
      );
    }
    this.transientFailure = failure;
    const state = failure.reason === "rate_limited" || waitMs ? "is busy" : "did not answer";
    this.listeners.onDelay?.(
      `The model ${state}. ${waitMs ? `Waiting ${formatDuration(waitMs)}, as it asks` : "Trying again"}`,
    );
  }

  /** Clears the failure, so that the same turn can go on in a fresh conversation. */
  tryAgain() {
    this.abort = new AbortController();
  }

  giveUp(failure: TurnFailure) {
    this.abort.abort(failure);
  }

  /** Says whether an event ends its response, and throws the failure that it reports. */
  observe(data: unknown): boolean {
    const event = StreamEvent.safeParse(data).data;
    if (!event) return false;
    const { type, response } = event;
    if (type.startsWith("response.output_") && !this.answered) {
      this.answered = true;
      this.listeners.onAnswer?.();
    }
    if (response?.usage) {
      this.tokens.input_tokens += response.usage.input_tokens;
      this.tokens.cached_tokens += response.usage.input_tokens_details?.cached_tokens ?? 0;
      this.tokens.output_tokens += response.usage.output_tokens;
    }
    if (type === "error" || type === "response.failed") throw classify(event.error ?? response?.error ?? event);
    if (response?.incomplete_details?.reason === "content_filter") throw classify({ code: "content_filter" });
    if (this.retry && type.startsWith("response.output_")) this.listeners.onDelay?.(null);
    if (type === "response.completed") this.retry = undefined;
    return type === "response.completed" || type === "response.incomplete";
  }
}
