import * as z from "zod";
import type { FailureReason } from "../../worker/protocol/host/turns.ts";
import { TurnFailure } from "../turn-failure.ts";

const Text = z.string().nullish().catch(undefined);

export const ServiceError = z.object({ code: Text, type: Text, message: Text, param: Text });
export type ServiceError = z.infer<typeof ServiceError>;

/** OpenAI's API nests its error, the ChatGPT plan route may send a bare detail, and local servers a bare text. */
export const ErrorBody = z.union([
  z.object({ error: ServiceError }).transform(({ error }) => error),
  z.object({ error: z.string() }).transform(({ error }): ServiceError => ({ message: error })),
  z.object({ detail: z.string() }).transform(({ detail }): ServiceError => ({ message: detail })),
]);

// Codex knows none of the plan's codes, and would retry them as if they were transient.
const REASON_BY_CODE: [RegExp, FailureReason][] = [
  [/credit_balance_exhausted/, "no_credit"],
  [/usage_not_included/, "not_in_plan"],
  [/usage_limit_(exceeded|reached)|insufficient_quota|spend_limit|billing_hard_limit/, "usage_limit"],
  [/user_not_eligible/, "not_eligible"],
  [/invalid_user|chatpass_v2_|invalid_api_key/, "bad_credential"],
  [/_unavailable|server_error|overloaded/, "model_unavailable"],
  [/rate_limit|slow_down/, "rate_limited"],
  [/context_length_exceeded/, "conversation_too_long"],
  [/(cyber|bio)_policy|policy_violation|content_filter/, "against_policy"],
  [/invalid_prompt/, "model_refused"],
  [/invalid_encrypted_content/, "conversation_refused"],
];

/** Most refusals of an earlier item have no code. They name its place in the input, or what it lacks. */
const ABOUT_HISTORY = /\binput\[\d+\]|encrypted.content|No tool (output|call) found|Item (with id )?'\w+'/i;
/** For these reasons the service's own words tell the user more than ours can. */
const WORTH_QUOTING: FailureReason[] = ["model_refused", "against_policy", "conversation_refused"];

function reasonFor({ code, type, message, param }: ServiceError, status: number | undefined): FailureReason {
  const known = REASON_BY_CODE.find(([pattern]) => pattern.test(`${code} ${type}`));
  if (known) return known[1];
  if (status === 401) return "bad_credential";
  if (status === 429) return "rate_limited";
  const isTransient = status === undefined ? !/invalid_/.test(`${code} ${type}`) : status >= 500 || status === 408;
  if (isTransient) return "model_unavailable";
  return ABOUT_HISTORY.test(`${param} ${message}`) ? "conversation_refused" : "model_refused";
}

/** Within a stream there is no header, and the wait is in the message. */
function waitAskedFor(message: string, headers: Headers | undefined): number | undefined {
  const after = headers?.get("retry-after") ?? "";
  const [, amount, unit] = /try again in ?([\d.]+) ?(ms|s)/i.exec(message) ?? [];
  const candidates = [
    Number.parseFloat(headers?.get("retry-after-ms") ?? ""),
    /^[\d.]+$/.test(after) ? Number(after) * 1_000 : Date.parse(after) - Date.now(),
    Number(amount) * (unit === "ms" ? 1 : 1_000),
  ];
  return candidates.find((ms) => ms >= 0);
}

/** `waitMs` is how long the model service has asked us to wait. */
export class ModelFailure extends TurnFailure {
  waitMs: number | undefined;
}

/** `answer` is absent for an error that arrives within a stream. */
export function classify(error: ServiceError = {}, answer?: Pick<Response, "status" | "headers">): ModelFailure {
  const reason = reasonFor(error, answer?.status);
  const words = error.message || error.code || `HTTP status ${answer?.status}`;
  const failure = new ModelFailure(reason, WORTH_QUOTING.includes(reason) ? words : undefined);
  failure.waitMs = waitAskedFor(error.message ?? "", answer?.headers);
  return failure;
}

export const isTransient = ({ reason }: TurnFailure) => reason === "model_unavailable" || reason === "rate_limited";
