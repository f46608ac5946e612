import {
  AuthResponse,
  GuestStatus,
  MessageLimitStatus,
  type RegisterRequest,
  type UpgradeRequest,
  User,
} from "../../../worker/protocol/api/accounts.ts";
import { Success } from "../../../worker/protocol/api/sessions.ts";
import { request } from "../http.ts";

export const authApi = {
  register: (body: RegisterRequest) => request("POST", "/api/auth/register", AuthResponse, { body, showsOwn401: true }),
  login: (email: string, password: string) =>
    request("POST", "/api/auth/login", AuthResponse, { body: { email, password }, showsOwn401: true }),
  upgrade: (body: UpgradeRequest) => request("POST", "/api/auth/upgrade", AuthResponse, { body }),
  changePassword: (current_password: string, new_password: string) =>
    request("POST", "/api/auth/password", AuthResponse, { body: { current_password, new_password } }),
  refresh: () => request("POST", "/api/auth/refresh", AuthResponse),
  logout: () => request("POST", "/api/auth/logout", Success),
  me: () => request("GET", "/api/auth/me", User),
  deleteAccount: () => request("DELETE", "/api/auth/me", Success),
  guestStatus: () => request("GET", "/api/auth/guest", GuestStatus),
  messageLimit: () => request("GET", "/api/auth/message-limit-status", MessageLimitStatus),
  resetMessageCount: () => request("POST", "/api/auth/reset-message-count", MessageLimitStatus),
};
