import { createRoute } from "@hono/zod-openapi";
import { isAdmitted, requireDemo, requirePasswords, requireWelcome, signInOptions } from "../accounts/admission.ts";
import { hashPassword, verifyPassword } from "../accounts/passwords.ts";
import { removeAccount } from "../accounts/removal.ts";
import { changePassword, revokeSignIns } from "../accounts/sign-ins.ts";
import {
  createUser,
  findUserByEmail,
  type Identity,
  presentUser,
  refuseDuringRestore,
  updateUser,
} from "../accounts/users.ts";
import { acceptInvitation } from "../apps/members.ts";
import { clearTokenCookie } from "../http/cookie.ts";
import { bearerDemo, cookieGuest, cookieUser, needsToken, signIn, signInWithWork } from "../http/guards.ts";
import { type AppContext, answers, createRouter, jsonBody } from "../http/router.ts";
import { throttled, throttlePasswordGuess } from "../http/throttle.ts";
import {
  AuthResponse,
  areGenerated,
  ChangePasswordRequest,
  GuestStatus,
  isDemoEmail,
  LoginRequest,
  OIDC_FAILURES,
  RegisterRequest,
  SignInOptions,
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

/** A demo account that has been shut out has only its cookie left. */
async function cookieVisitor(c: AppContext) {
  const user = await cookieUser(c);
  return user && (user.userType === "guest" || !isAdmitted(user)) ? user : undefined;
}

/** A guest or demo account keeps its id, and so its sessions and credential. Its earlier tokens stop working. */
async function signUp(c: AppContext, input: UpgradeRequest, userType: UserType, visitorId: string | undefined) {
  requirePasswords();
  if (userType === "demo") requireDemo();
  await requireWelcome(input.invitation);
  const identity = identityOf(input, userType);
  if (visitorId) {
    await updateUser(visitorId, identity);
    await revokeSignIns(visitorId, { keepsPreviews: true });
  }
  const userId = visitorId ?? (await createUser(identity)).id;
  if (input.invitation) await acceptInvitation(input.invitation, userId);
  return signIn(c, userId);
}

export const accountRoutes = createRouter()
  .openapi(
    createRoute({
      method: "get",
      path: "/api/auth/options",
      summary: "The ways in which people can sign up and sign in",
      tags,
      responses: answers(SignInOptions),
    }),
    (c) => c.json(signInOptions(), 200),
  )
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
      const visitor = (await bearerDemo(c)) ?? (await cookieVisitor(c));
      const userType = isDemoEmail(input.email) ? "demo" : (input.user_type ?? "connected");
      return c.json(await signUp(c, input, userType, visitor?.id), 200);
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
      requirePasswords();
      await throttlePasswordGuess(c, email);
      const user = await findUserByEmail(email);
      if (!user) await refuseDuringRestore();
      if (!verifyPassword(password, user?.passwordHash) || !user) {
        throw new AppError("invalid_credentials", "Incorrect email or password.");
      }
      if (user.disabledAt) throw new AppError("forbidden", OIDC_FAILURES.disabled);
      if (!isAdmitted(user)) requireDemo();
      return c.json(await signInWithWork(c, user), 200);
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
    async (c) => c.json(await signIn(c, c.var.caller.user.id, { id: c.var.caller.signInId }), 200),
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
      return c.json(await signUp(c, input, "connected", user.id), 200);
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
      requirePasswords();
      await throttlePasswordGuess(c, user.id);
      if (!verifyPassword(input.current_password, user.passwordHash)) {
        throw new AppError("wrong_password", "Your current password is not correct.");
      }
      await changePassword(user.id, input.new_password);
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
