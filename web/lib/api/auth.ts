import { parseResponse } from "hono/client";
import type { RegisterRequest, UpgradeRequest } from "../../../worker/protocol/api/accounts.ts";
import { api, apiForCookie, apiForSignIn } from "../http.ts";

export const authApi = {
  register: (json: RegisterRequest) => parseResponse(apiForSignIn.auth.register.$post({ json })),
  login: (email: string, password: string) =>
    parseResponse(apiForSignIn.auth.login.$post({ json: { email, password } })),
  upgrade: (json: UpgradeRequest) => parseResponse(api.auth.upgrade.$post({ json })),
  changePassword: (current_password: string, new_password: string) =>
    parseResponse(api.auth.password.$post({ json: { current_password, new_password } })),
  refresh: () => parseResponse(api.auth.refresh.$post()),
  tokenFromCookie: () => parseResponse(apiForCookie.auth.refresh.$post()),
  logout: () => parseResponse(api.auth.logout.$post()),
  me: () => parseResponse(api.auth.me.$get()),
  deleteAccount: () => parseResponse(api.auth.me.$delete()),
  guestStatus: () => parseResponse(api.auth.guest.$get()),
  messageLimit: () => parseResponse(api.auth["message-limit-status"].$get()),
  resetMessageCount: () => parseResponse(api.auth["reset-message-count"].$post({ query: {}, header: {} })),
};
