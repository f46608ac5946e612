import { createRoute } from "@hono/zod-openapi";
import { hashPassword, verifyPassword } from "../accounts/passwords.ts";
import { adoptWork, removeAccount } from "../accounts/removal.ts";
import { revokeSignIns } from "../accounts/sign-ins.ts";
import { createUser, findUserByEmail, type Identity, presentUser, updateUser } from "../accounts/users.ts";
import { clearTokenCookie } from "../http/cookie.ts";
import { bearerDemo, cookieGuest, cookieUser, needsToken, signIn } from "../http/guards.ts";
import { answers, createRouter, jsonBody } from "../http/router.ts";
import { throttled, throttlePasswordGuess } from "../http/throttle.ts";
import {
  AuthResponse,
  areGenerated,
  ChangePasswordRequest,
  GuestStatus,
  isDemoEmail,
  LoginRequest,
  RegisterRequest,
  UpgradeRequest,
  User,
  type UserType,
} from "../protocol/api/accounts.ts";
import { Success } from "../protocol/api/sessions.ts";
import { AppError } from "../protocol/common/errors.ts";

const tags = ["Accounts"];

const identityOf = ({ email, password, full_name }: UpgradeRequest, userType: UserType): Identity => ({
  email,
  passwordHash: hashPassword(password, { isRandom: areGenerated(email, password) }),
  fullName: full_name || undefined,
  userType,
});

/** The user keeps their id, and so their sessions and credential. Earlier tokens stop working. */
async function changeIdentity(userId: string, identity: Identity) {
  await updateUser(userId, identity);
  await revokeSignIns(userId, { keepsPreviews: true });
}

export const accountRoutes = createRouter()
  .openapi(
    createRoute({
      method: "post",
      path: "/api/auth/register",
      summary: "Create a full or demo account. A guest's work comes along, as does that of a demo account's token",
      tags,
      middleware: throttled("sign-up"),
      request: { body: jsonBody(RegisterRequest) },
      responses: answers(AuthResponse),
    }),
    async (c) => {
      const input = c.req.valid("json");
      const visitor = (await bearerDemo(c)) ?? (await cookieGuest(c));
      const identity = identityOf(input, isDemoEmail(input.email) ? "demo" : (input.user_type ?? "connected"));
      if (visitor) await changeIdentity(visitor.id, identity);
      return c.json(await signIn(c, (visitor ?? (await createUser(identity))).id), 200);
    },
  )
  .openapi(
    createRoute({
      method: "post",
      path: "/api/auth/login",
      summary: "Sign in. The sessions of a guest or a demo account come along",
      tags,
      middleware: throttled("sign-in"),
      request: { body: jsonBody(LoginRequest) },
      responses: answers(AuthResponse),
    }),
    async (c) => {
      const { email, password } = c.req.valid("json");
      await throttlePasswordGuess(c, email);
      const user = await findUserByEmail(email);
      if (!verifyPassword(password, user?.passwordHash) || !user) {
        throw new AppError("invalid_credentials", "Incorrect email or password.");
      }
      const visitor = (await bearerDemo(c)) ?? (await cookieUser(c));
      if (visitor?.userType === "guest" || (visitor?.userType === "demo" && user.userType === "connected"))
        await adoptWork(visitor.id, user.id);
      return c.json(await signIn(c, user.id), 200);
    },
  )
  .openapi(
    createRoute({
      method: "get",
      path: "/api/auth/me",
      summary: "The current user",
      tags,
      ...needsToken,
      responses: answers(User),
    }),
    (c) => c.json(presentUser(c.var.caller.user), 200),
  )
  .openapi(
    createRoute({
      method: "get",
      path: "/api/auth/guest",
      summary: "Whether this browser's cookie names a guest",
      tags,
      responses: answers(GuestStatus),
    }),
    async (c) => c.json({ is_guest: (await cookieGuest(c)) !== undefined }, 200),
  )
  .openapi(
    createRoute({
      method: "post",
      path: "/api/auth/refresh",
      summary: "Get a token that lasts another 30 days",
      tags,
      ...needsToken,
      responses: answers(AuthResponse),
    }),
    async (c) => c.json(await signIn(c, c.var.caller.user.id, c.var.caller.signInId), 200),
  )
  .openapi(
    createRoute({
      method: "post",
      path: "/api/auth/logout",
      summary: "Revoke this sign-in, every token refreshed from it, and your preview addresses",
      tags,
      ...needsToken,
      responses: answers(Success),
    }),
    async (c) => {
      await revokeSignIns(c.var.caller.user.id, { onlySignInId: c.var.caller.signInId });
      clearTokenCookie(c);
      return c.json({ success: true }, 200);
    },
  )
  .openapi(
    createRoute({
      method: "post",
      path: "/api/auth/upgrade",
      summary: "Turn a demo account or a guest into a full account, keeping its work",
      tags,
      ...needsToken,
      request: { body: jsonBody(UpgradeRequest) },
      responses: answers(AuthResponse),
    }),
    async (c) => {
      const { user } = c.var.caller;
      const input = c.req.valid("json");
      await throttlePasswordGuess(c, user.id);
      if (user.userType === "connected") throw new AppError("conflict", "This is already a full account.");
      if (isDemoEmail(input.email)) {
        throw new AppError("invalid_input", "email: A full account needs your own address, not a demo one.");
      }
      await changeIdentity(user.id, identityOf(input, "connected"));
      return c.json(await signIn(c, user.id), 200);
    },
  )
  .openapi(
    createRoute({
      method: "post",
      path: "/api/auth/password",
      summary: "Change the password and sign out everywhere else",
      tags,
      ...needsToken,
      request: { body: jsonBody(ChangePasswordRequest) },
      responses: answers(AuthResponse),
    }),
    async (c) => {
      const { user } = c.var.caller;
      const input = c.req.valid("json");
      await throttlePasswordGuess(c, user.id);
      if (!verifyPassword(input.current_password, user.passwordHash)) {
        throw new AppError("wrong_password", "Your current password is not correct.");
      }
      await updateUser(user.id, { passwordHash: hashPassword(input.new_password) });
      await revokeSignIns(user.id);
      return c.json(await signIn(c, user.id), 200);
    },
  )
  .openapi(
    createRoute({
      method: "delete",
      path: "/api/auth/me",
      summary:
        "Delete the account and all that is its alone. A 409 for the last owner of an app that has other members",
      tags,
      ...needsToken,
      responses: answers(Success),
    }),
    async (c) => {
      await removeAccount(c.var.caller.user.id);
      clearTokenCookie(c);
      return c.json({ success: true }, 200);
    },
  );
