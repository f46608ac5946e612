import { env } from "cloudflare:workers";
import * as z from "zod";
import { requirePasswords, signInOptions } from "../accounts/admission.ts";
import { disableUser, enableUser } from "../accounts/disabling.ts";
import { hashPassword, randomPassword } from "../accounts/passwords.ts";
import { changePassword } from "../accounts/sign-ins.ts";
import { createUser, findUserByEmail } from "../accounts/users.ts";
import { listIds } from "../backup/rows.ts";
import { backUpUnit, beginRestore, origin, restoreUnit } from "../backup/units.ts";
import { markRestoring, restoringBackupId } from "../db/installation.ts";
import { type AppContext, createRouter } from "../http/router.ts";
import { bearerToken, readToken } from "../lib/tokens.ts";
import { migrateSomeSessions } from "../migrations/due-sessions.ts";
import { isDemoEmail } from "../protocol/api/accounts.ts";
import { AppError, decodeInput, decodeJson } from "../protocol/common/errors.ts";
import { FileKey, Header, Kind, Unit, UnitName } from "../protocol/operator/backup.ts";
import { DisableRequest, NamedUser, OPERATOR_AUDIENCE } from "../protocol/operator/calls.ts";
import { missingPart } from "../storage/blobs.ts";

const bodyOf = async <Value>(c: AppContext, schema: z.ZodType<Value>) => decodeJson(schema, await c.req.text());
const keyOf = (c: AppContext) => decodeInput(FileKey, c.req.query("key"));

async function requireUser(email: string) {
  const user = await findUserByEmail(email);
  if (!user) throw new AppError("not_found", `No account has the email ${email}.`);
  return user;
}

async function requireRestoring() {
  if (!(await restoringBackupId())) throw new AppError("conflict", "No restore is under way.");
}

/** The operator's commands call these routes. They are no part of the documented API. */
export const operatorRoutes = createRouter().basePath("/api/operator");

operatorRoutes.use(async (c, next) => {
  if (!(await readToken(OPERATOR_AUDIENCE, z.object({ exp: z.number() }), bearerToken(c.req.raw) ?? "")))
    throw new AppError("invalid_token", "AUTH_SECRET is not that of the instance, or this computer's clock is wrong.");
  await next();
});

operatorRoutes.post("/users", async (c) => {
  const { email } = await bodyOf(c, NamedUser);
  if (isDemoEmail(email)) throw new AppError("invalid_input", "A full account needs a real address, not a demo one.");
  if ((await findUserByEmail(email))?.userType === "connected")
    throw new AppError("email_taken", `${email} has an account already.`);
  const password = signInOptions().has_passwords ? randomPassword() : null;
  await createUser({ email, userType: "connected", passwordHash: password && hashPassword(password) });
  return c.json({ password });
});

operatorRoutes.post("/users/password", async (c) => {
  requirePasswords();
  const { id } = await requireUser((await bodyOf(c, NamedUser)).email);
  const password = randomPassword();
  await changePassword(id, password);
  return c.json({ password });
});

operatorRoutes.post("/users/disable", async (c) => {
  const { email, successor } = await bodyOf(c, DisableRequest);
  const [user, heir] = [await requireUser(email), successor ? await requireUser(successor) : undefined];
  if (heir && (heir.disabledAt || heir.id === user.id))
    throw new AppError("conflict", `${successor} could not sign in to take the apps over. Name someone else.`);
  return c.json({ ownerless: await disableUser(user, heir) });
});

operatorRoutes.post("/users/enable", async (c) => {
  await enableUser(await requireUser((await bodyOf(c, NamedUser)).email));
  return c.json({});
});

operatorRoutes.get("/origin", async (c) => {
  if (await restoringBackupId())
    throw new AppError("conflict", "This instance is only partly restored. Finish that first.");
  return c.json(await origin());
});

operatorRoutes.post("/migrations", async (c) => c.json(await migrateSomeSessions()));

operatorRoutes.get("/units/:kind", async (c) =>
  c.json(await listIds(decodeInput(Kind, c.req.param("kind")), c.req.query("after") ?? "")),
);

operatorRoutes.get("/units/:kind/:id", (c) => backUpUnit(decodeInput(UnitName, c.req.param())));

operatorRoutes.get("/file", async (c) => {
  const file = await env.CHECKPOINTS.get(keyOf(c));
  if (!file) throw missingPart();
  return c.body(file.body);
});

operatorRoutes.put("/restore", async (c) => {
  await beginRestore(await bodyOf(c, Header));
  return c.json({});
});

operatorRoutes.put("/file", async (c) => {
  await requireRestoring();
  await env.CHECKPOINTS.put(keyOf(c), await c.req.arrayBuffer());
  return c.json({});
});

operatorRoutes.put("/units/:kind/:id", async (c) => {
  await requireRestoring();
  const restoring = restoreUnit(decodeInput(UnitName, c.req.param()), await bodyOf(c, Unit));
  // A unit is finished even if the command is interrupted.
  c.executionCtx.waitUntil(restoring.catch(() => {}));
  await restoring;
  return c.json({});
});

operatorRoutes.delete("/restore", async (c) => {
  await markRestoring(undefined);
  return c.json({});
});
