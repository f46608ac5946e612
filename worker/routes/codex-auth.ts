import { createRoute } from "@hono/zod-openapi";
import { offersChatGpt } from "../codex-auth/chatgpt-sign-in.ts";
import { checkKey, demoKeyFor, findCredential } from "../codex-auth/model-access.ts";
import { cookieUser, needsRole, needsToken, sessionParams, signInNewGuest } from "../http/guards.ts";
import { type AppContext, answers, createRouter, jsonBody } from "../http/router.ts";
import { throttleAddress } from "../http/throttle.ts";
import {
  ApiKeyRequest,
  CONNECT_PATH,
  CodexDisconnected,
  CodexLoginStart,
  CodexSessionStatus,
  CodexStatus,
} from "../protocol/api/codex-auth.ts";
import type { Payer } from "../protocol/host/model-access.ts";
import { accountObject } from "../storage/stubs.ts";

const tags = ["Codex"];

const PAYER_NAMES: Record<Payer, string> = {
  chatgpt: "your ChatGPT plan",
  api_key: "your OpenAI API key",
  app_key: "this app's key",
  demo_key: "the demo's key",
};

const popupAddress = (c: AppContext) => ({ auth_url: new URL(CONNECT_PATH, c.req.url).href, auth_path: CONNECT_PATH });

async function codexStatus(c: AppContext): Promise<CodexStatus> {
  const { user } = c.var.caller;
  const { method, label } = await accountObject(user.id).connection();
  return {
    connected: method !== null,
    status: method ? "connected" : "not_connected",
    method,
    label,
    chatgpt_available: offersChatGpt(),
    demo_key_available: demoKeyFor(user) !== undefined,
    ...popupAddress(c),
  };
}

export const codexAuthRoutes = createRouter()
  .openapi(
    createRoute({
      method: "get",
      path: "/api/codex-auth/auth/status",
      summary: "Whether Codex is connected, and how",
      tags,
      ...needsToken,
      responses: answers(CodexStatus),
    }),
    async (c) => c.json(await codexStatus(c), 200),
  )
  .openapi(
    createRoute({
      method: "get",
      path: "/api/codex-auth/auth/status/container/{id}",
      summary: "Whether this session's next turn would have a credential. Refreshes a sign-in that is due",
      tags,
      ...needsRole("viewer"),
      request: { params: sessionParams },
      responses: answers(CodexSessionStatus),
    }),
    async (c) => {
      const credential = await findCredential(c.var.caller.user, c.var.session.appId);
      if ("payer" in credential) {
        return c.json({ success: true, text: `Logged in using ${PAYER_NAMES[credential.payer]}.` }, 200);
      }
      const isPassing = credential.denial === "model_unavailable";
      return c.json(
        { success: false, text: isPassing ? "OpenAI is not answering." : "Not logged in: login required." },
        200,
      );
    },
  )
  .openapi(
    createRoute({
      method: "post",
      path: "/api/codex-auth/auth/start",
      summary: "The address to open in the Connect Codex popup",
      tags,
      ...needsToken,
      responses: answers(CodexLoginStart),
    }),
    (c) => c.json(popupAddress(c), 200),
  )
  .openapi(
    createRoute({
      method: "post",
      path: "/api/codex-auth/auth/start-demo",
      summary: "The same for whoever the cookie names, or else for a new guest",
      tags,
      responses: answers(CodexLoginStart),
    }),
    async (c) => {
      if (!(await cookieUser(c))) await signInNewGuest(c);
      return c.json(popupAddress(c), 200);
    },
  )
  .openapi(
    createRoute({
      method: "post",
      path: "/api/codex-auth/auth/api-key",
      summary: "Connect with an OpenAI API key",
      tags,
      ...needsToken,
      request: { body: jsonBody(ApiKeyRequest) },
      responses: answers(CodexStatus),
    }),
    async (c) => {
      const { api_key: key } = c.req.valid("json");
      await throttleAddress(c, "api-key");
      await checkKey(key);
      await accountObject(c.var.caller.user.id).connectApiKey(key);
      return c.json(await codexStatus(c), 200);
    },
  )
  .openapi(
    createRoute({
      method: "delete",
      path: "/api/codex-auth/auth/disconnect",
      summary: "Forget the key, and revoke the ChatGPT sign-in",
      tags,
      ...needsToken,
      responses: answers(CodexDisconnected),
    }),
    async (c) => {
      const revoked = await accountObject(c.var.caller.user.id).disconnect();
      const warning =
        "Codex is removed here, but OpenAI did not confirm it. Disconnect reshape in your ChatGPT settings too.";
      return c.json({ success: true, warning: revoked ? null : warning }, 200);
    },
  );
