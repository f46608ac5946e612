import { createRoute } from "@hono/zod-openapi";
import { Callback, offersChatGpt, type SignInEnd, userIdOfState } from "../codex-auth/chatgpt-sign-in.ts";
import { agentHostId } from "../db/installation.ts";
import { cookieUser, needsToken } from "../http/guards.ts";
import { type AppContext, answers, createRouter } from "../http/router.ts";
import { isLocalInstall, settings } from "../lib/settings.ts";
import { ChatGptAuthorization, CONNECT_PATH } from "../protocol/api/codex-auth.ts";
import { AppError } from "../protocol/common/errors.ts";
import { accountObject } from "../storage/stubs.ts";

const CALLBACK_PATH = "/auth/callback";

function redirectUri(): string {
  const url = new URL(CALLBACK_PATH, settings().PUBLIC_URL);
  // OpenAI refuses the name "localhost".
  if (isLocalInstall()) url.hostname = "127.0.0.1";
  return url.href;
}

async function finishSignIn(c: AppContext): Promise<SignInEnd> {
  const callback = Callback.safeParse(c.req.query()).data;
  const userId = callback && userIdOfState(callback.state);
  if (!callback || !userId) return { result: "expired" };
  // On a shared server, this check stops an attacker from having a victim's plan connected to their account.
  if (!isLocalInstall() && (await cookieUser(c))?.id !== userId) return { result: "expired" };
  return accountObject(userId).finishSignIn(callback);
}

export const chatGptRoutes = createRouter().openapi(
  createRoute({
    method: "post",
    path: "/api/codex-auth/auth/chatgpt",
    summary: "Begin signing in with ChatGPT",
    tags: ["Codex"],
    ...needsToken,
    responses: answers(ChatGptAuthorization),
  }),
  async (c) => {
    if (!offersChatGpt()) {
      throw new AppError("forbidden", "This deployment does not offer ChatGPT sign-in. Use an OpenAI API key.");
    }
    const userId = c.var.caller.user.id;
    const start = {
      userId,
      hostId: await agentHostId(),
      redirectUri: redirectUri(),
      appOrigin: new URL(c.req.url).origin,
    };
    return c.json({ auth_url: await accountObject(userId).beginSignIn(start) }, 200);
  },
);

chatGptRoutes.get(CALLBACK_PATH, async (c) => {
  const { result, authUrl, appOrigin = settings().PUBLIC_URL } = await finishSignIn(c);
  return c.redirect(authUrl ?? `${appOrigin}${CONNECT_PATH}?result=${result}`);
});
