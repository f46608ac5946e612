import { env } from "cloudflare:workers";
import { createHmac } from "node:crypto";
import { db } from "../db/client.ts";
import { markRestoring, restoringBackupId } from "../db/installation.ts";
import { users } from "../db/schema.ts";
import { secretKey } from "../lib/settings.ts";
import { STEPS } from "../migrations/steps.ts";
import { AppError } from "../protocol/common/errors.ts";
import type { Header, Origin, Unit, UnitName } from "../protocol/operator/backup.ts";
import { accountObject, appObject, sessionObject } from "../storage/stubs.ts";
import { readRows, writeRows } from "./rows.ts";

const SECRETS = ["AUTH_SECRET", "CREDENTIAL_SECRET"] as const;

export async function origin(): Promise<Origin> {
  const hash = (name: (typeof SECRETS)[number]) => createHmac("sha256", secretKey(name)).update("backup").digest("hex");
  const database = await env.DB.prepare("SELECT count(*) AS applied FROM d1_migrations").first<number>("applied");
  return {
    migrations: { database: database ?? 0, session: STEPS.length },
    secrets: { AUTH_SECRET: hash("AUTH_SECRET"), CREDENTIAL_SECRET: hash("CREDENTIAL_SECRET") },
  };
}

export async function backUpUnit({ kind, id }: UnitName): Promise<Response> {
  if (kind === "session") return sessionObject(id).backUp();
  if (kind === "app") return appObject(id).backUp();
  if (kind === "user") return accountObject(id).backUp();
  const object = { steps: 0, tables: {}, values: [] };
  return Response.json({ rows: await readRows({ kind, id }), object, files: [], needs: [] } satisfies Unit);
}

/** Refuses a backup that this instance cannot take. One whose restore was interrupted may carry on. */
export async function beginRestore({ id, migrations, secrets }: Header) {
  const own = await origin();
  const other = SECRETS.filter((name) => secrets[name] !== own.secrets[name]);
  if (other.length > 0)
    throw new AppError(
      "conflict",
      `The backup was made with another ${other.join(" and ")}. Give this instance the same.`,
    );
  if (migrations.database > own.migrations.database || migrations.session > own.migrations.session)
    throw new AppError("conflict", "The backup is of a later release of reshape. Upgrade this instance first.");
  const restoring = await restoringBackupId();
  if (restoring === id) return;
  if (restoring)
    throw new AppError("conflict", "This instance holds part of another backup. Finish restoring that one.");
  const accounts = await db().$count(users);
  if (accounts > 0)
    throw new AppError(
      "conflict",
      `This instance is not empty: it has ${accounts === 1 ? "an account" : `${accounts} accounts`}. Restore into a new one.`,
    );
  await markRestoring(id);
}

/** The rows come after the object, since a unit that D1 lists counts as restored. */
export async function restoreUnit({ kind, id }: UnitName, { rows, object }: Unit) {
  if (kind === "session") await sessionObject(id).restoreBackup(new Response(JSON.stringify(object)));
  if (kind === "app") await appObject(id).restore(object);
  if (kind === "user") await accountObject(id).restore(object);
  await writeRows(kind, rows);
  if (kind === "session") await sessionObject(id).resume();
  if (kind === "user") await accountObject(id).watchExpiry(id);
}
