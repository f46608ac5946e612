import { settings } from "../lib/settings.ts";
import { CHATGPT_USAGE_URL } from "../protocol/api/codex-auth.ts";
import type { MessageAction, Mode } from "../protocol/api/messages.ts";
import { DISK_FULL } from "../protocol/host/calls.ts";
import type { Payer } from "../protocol/host/model-access.ts";
import type { FailureReason, FallbackReason, TurnOutcome } from "../protocol/host/turns.ts";

type Failure = Extract<TurnOutcome, { kind: "failed" }>;

/** `kept` marks a request that waits for someone to pay, as opposed to one that went wrong. */
type Wording = { text: string; offers?: MessageAction[]; kept?: true; lacksModel?: true };

const CONNECT: MessageAction = { type: "connect", label: "Connect Codex" };
const SIGN_UP: MessageAction = { type: "sign_up", label: "Keep this work" };

const WITHOUT_A_MODEL = 'You can change any wording without a model: type Change "old text" to "new text".';
const ASK_NEEDS_CODEX = "Ask is on, and only Codex answers questions. To change wording without a model, turn Ask off.";
const FOR_THE_APPS_KEY = "Tell an owner, or connect Codex with your own account, then retry.";
const GENERAL_FAILURE = "Codex was unable to apply this change. Review the status output for details.";

const WORDING: Record<FailureReason, Wording> = {
  no_credential: {
    text: `This request needs Codex, which was not connected when it was sent. It is kept, and runs with one click once Codex is connected.`,
    offers: [CONNECT],
    kept: true,
    lacksModel: true,
  },
  message_limit: {
    get text() {
      const lifted = settings().MESSAGE_LIMIT_FULL === 0 ? " A full account has no such limit." : "";
      return `You have used today's messages, so this request is kept for later. Each message frees up a day after it was sent.${lifted}`;
    },
    offers: [SIGN_UP],
    kept: true,
    lacksModel: true,
  },
  demo_budget: {
    text: `The demo's shared messages are used up for today, so this request is kept. Connect Codex to run it now.`,
    offers: [CONNECT],
    kept: true,
    lacksModel: true,
  },
  app_budget: {
    text: "This app's key has reached its cap for the month, so this request is kept, and your app is unchanged. Ask an owner to raise the cap, or connect Codex with your own account.",
    offers: [CONNECT],
    kept: true,
  },
  sign_in_expired: { text: "Your ChatGPT sign-in has expired. Connect Codex again, then retry.", offers: [CONNECT] },
  bad_credential: {
    text: "OpenAI did not accept your credential. Connect Codex again, then retry.",
    offers: [CONNECT],
  },
  not_eligible: {
    text: "Your ChatGPT plan cannot be used here, so it was disconnected. Connect with an OpenAI API key instead, then retry.",
    offers: [CONNECT],
  },
  usage_limit: { text: "Usage limit reached. Add credit or raise the limit in your OpenAI account, then retry." },
  no_credit: { text: "Your OpenAI account has no credit left. Add some in its billing settings, then retry." },
  not_in_plan: {
    text: "Your plan does not include this use of the model. Upgrade it, or connect an OpenAI API key, then retry.",
    offers: [CONNECT],
  },
  rate_limited: { text: "The model is getting too many requests. Wait a minute, then retry." },
  model_unavailable: { text: "The model service is not answering. Your app is unchanged; retry in a moment." },
  model_refused: { text: "The model service refused this request. Your app is unchanged; reword it or retry." },
  against_policy: { text: "OpenAI declined this request under its usage policies. Your app is unchanged." },
  conversation_refused: {
    text: "The model service could not read this request, even in a fresh conversation. Your app is unchanged.",
  },
  conversation_too_long: { text: "This request is more than the model can hold at once. Ask for it in smaller steps." },
  turn_too_long: { text: "This change grew too big, so it was stopped and taken back. Ask for it in smaller steps." },
  host_lost: { text: "The workspace could not be reached, so nothing was changed. Retry in a moment." },
  over_budget: { text: "This request used more than the workspace may, so it was stopped and taken back." },
  no_room: { text: "The host stayed busy with other sessions for half an hour, so nothing was changed. Retry later." },
  disk_full: { text: `${DISK_FULL} Nothing was changed.` },
  protected_path: {
    text: "This request changed something that your project notes protect, so all of it was undone. Ask in another way, or change the notes and retry.",
  },
  unresolved: { text: "Codex did not finish resolving the conflicts, so the update was taken back." },
  import_refused: { text: "The project could not be imported." },
  turn_over: { text: GENERAL_FAILURE },
  internal: { text: GENERAL_FAILURE },
};

/** These override the wording where the remedy depends on whose credential was used. */
const WORDING_BY_PAYER: Record<Payer, Partial<Record<FailureReason, Wording>>> = {
  chatgpt: {
    usage_limit: {
      text: "Usage limit reached. Your ChatGPT plan has no usage left for now. See when it returns, then retry.",
      offers: [{ type: "link", label: "Manage usage", url: CHATGPT_USAGE_URL }],
    },
  },
  api_key: {
    bad_credential: {
      text: "OpenAI did not accept your API key. Connect a working key, then retry.",
      offers: [CONNECT],
    },
  },
  app_key: {
    bad_credential: { text: `OpenAI did not accept this app's key. ${FOR_THE_APPS_KEY}`, offers: [CONNECT] },
    usage_limit: { text: `Usage limit reached on this app's key. ${FOR_THE_APPS_KEY}`, offers: [CONNECT] },
    no_credit: { text: `This app's key has no credit left. ${FOR_THE_APPS_KEY}`, offers: [CONNECT] },
  },
  demo_key: {
    bad_credential: {
      text: "The model service did not accept the demo's key (DEMO_API_KEY). Connect Codex with your own account, then retry.",
      offers: [CONNECT],
    },
    usage_limit: {
      text: "Usage limit reached on the demo's key. Connect Codex with your own account, then retry.",
      offers: [CONNECT],
    },
    no_credit: {
      text: "The demo's key has no credit left. Connect Codex with your own account, then retry.",
      offers: [CONNECT],
    },
  },
};

function describeFallback(miss: FallbackReason): string {
  switch (miss.type) {
    case "text_not_found":
      return `The text “${miss.text}” was not found in the app, so nothing was changed.`;
    case "scenario_does_not_fit":
      return "This suggestion no longer fits the app as it is now, so nothing was changed.";
    case "search_too_slow":
      return "Searching this app for the text took too long, so nothing was changed. Pointing at the text is quicker.";
    case "not_safe_in_place":
      return `${miss.why} Nothing was changed.`;
  }
}

export function describeFailure({ reason, payer, miss, detail }: Failure, turnId: string, mode?: Mode) {
  if (reason === "import_refused" && detail) return { content: detail, actions: [] };
  const { text, offers = [], kept, lacksModel } = (payer && WORDING_BY_PAYER[payer][reason]) ?? WORDING[reason];
  const retry: MessageAction = { type: "retry", label: kept ? "Run my request" : "Retry", turn_id: turnId };
  // A direct edit is not suggested in Ask mode, which changes nothing.
  const hint = mode === "ask" ? ASK_NEEDS_CODEX : WITHOUT_A_MODEL;
  const explanation = lacksModel ? `${text} ${hint}` : text;
  const content = [kept && miss && describeFallback(miss), explanation, detail && `Details: ${detail}`]
    .filter(Boolean)
    .join("\n\n");
  return { content, actions: [...offers, retry], kept };
}
