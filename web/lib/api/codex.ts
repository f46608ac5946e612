import { parseResponse } from "hono/client";
import { api, apiForSignIn, apiWithoutToken, byId } from "../http.ts";

const { auth } = api["codex-auth"];

export const codexApi = {
  status: () => parseResponse(auth.status.$get()),
  /** The popup has no home page to go to, so it shows a 401 instead. */
  statusForPopup: () => parseResponse(apiForSignIn["codex-auth"].auth.status.$get()),
  sessionStatus: (sessionId: string) => parseResponse(auth.status.container[":id"].$get(byId(sessionId))),
  start: () => parseResponse(auth.start.$post()),
  startDemo: () => parseResponse(apiWithoutToken["codex-auth"].auth["start-demo"].$post()),
  authorizeChatGpt: () => parseResponse(auth.chatgpt.$post()),
  connectApiKey: (api_key: string) => parseResponse(auth["api-key"].$post({ json: { api_key } })),
  disconnect: () => parseResponse(auth.disconnect.$delete()),
};
