import type { SignInResult } from "../../worker/protocol/api/codex-auth.ts";

type Failure = Exclude<SignInResult, "connected" | "connected_first_time">;

export const SIGN_IN_FAILURES: Record<Failure, { title: string; advice: string }> = {
  denied: {
    title: "Sign-in was cancelled",
    advice: "Nothing was connected. Try ChatGPT again, or use an API key.",
  },
  code_refused: {
    title: "OpenAI did not complete the sign-in",
    advice: "Start it again. If this keeps happening, the account's plan may not allow it: use an API key instead.",
  },
  plan_use_declined: {
    title: "Use of your plan was not allowed",
    advice: "You signed in, but did not let reshape use your plan. Try again and allow it, or use an API key.",
  },
  expired: {
    title: "That sign-in has expired",
    advice: "It was left open for too long, or was already used. Please start again.",
  },
  failed: {
    title: "Sign-in could not be completed",
    advice: "Something went wrong between reshape and OpenAI. Try again in a moment, or use an API key.",
  },
};
