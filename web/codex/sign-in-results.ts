import type { SignInResult } from "../../worker/protocol/codex-auth.ts";

type Failure = Exclude<SignInResult, "connected" | "connected_first_time">;

export const SIGN_IN_FAILURES: Record<Failure, { title: string; advice: string }> = {
  denied: {
    title: "Sign-in was cancelled",
    advice: "Nothing was connected. Try ChatGPT again, or use an API key.",
  },
  not_eligible: {
    title: "This ChatGPT plan is not eligible",
    advice: "OpenAI does not let this account use its plan here. Choose another account, or use an API key.",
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
