import { join } from "node:path";
import { parseArgs } from "node:util";
import { execa } from "execa";
import * as z from "zod";
import { hashPassword, randomPassword } from "../worker/accounts/passwords.ts";
import { NewPassword } from "../worker/protocol/operator/calls.ts";
import { packageFolder, ROOT } from "./boot/installation.mjs";
import { refuse } from "./boot/refusal.mjs";
import { loadSettings } from "./launcher/settings.ts";
import { workerStateFolder } from "./launcher/worker-settings.ts";
import { Instance, Refusal } from "./operator/instance.ts";

const { values, positionals } = parseArgs({ allowPositionals: true, options: { remote: { type: "boolean" } } });
const email =
  positionals[0]?.trim().toLowerCase() || refuse("Name the account: give its email, such as name@company.com.");

/** Only a running reshape can close the user's sockets. Returns undefined if none answers to our secret. */
async function resetByInstance() {
  try {
    return (await new Instance().call(NewPassword, "POST", "/users/password", { email })).password;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return error.status === undefined || error.status === 401 ? undefined : refuse(error.message);
  }
}

// wrangler takes no parameters, so values travel as hexadecimal, which cannot be read as SQL.
const literal = (text: string) => `CAST(x'${Buffer.from(text).toString("hex")}' AS TEXT)`;

async function resetInDatabase() {
  const password = randomPassword();
  const sql = `
    DELETE FROM sign_ins WHERE user_id IN (SELECT id FROM users WHERE email = ${literal(email)});
    DELETE FROM preview_grants WHERE user_id IN (SELECT id FROM users WHERE email = ${literal(email)});
    UPDATE users SET password_hash = ${literal(hashPassword(password))} WHERE email = ${literal(email)} RETURNING id`;

  const where = values.remote
    ? ["--remote", "--env", "production"]
    : ["--local", "--persist-to", workerStateFolder(loadSettings().dataDir)];
  const flags = ["--config", join(ROOT, "wrangler.toml"), "--json", "--command", sql, ...where];
  const wrangler = join(packageFolder("wrangler"), "bin/wrangler.js");
  const { failed, stdout } = await execa("node", [wrangler, "d1", "execute", "DB", ...flags], { reject: false });
  if (failed) refuse(`${stdout}\nThe database could not be changed: check DATA_DIR, or add --remote for a deployment.`);

  const statements = z.array(z.object({ results: z.array(z.unknown()) })).parse(JSON.parse(stdout));
  if (!statements.at(-1)?.results.length) refuse(`No account has the email ${email}.`);
  console.log(
    "Only the database was changed. If reshape is running, a page that is open stays connected. To end it, run this again with --port, or with PUBLIC_URL and AUTH_SECRET.",
  );
  return password;
}

const password = (!values.remote && (await resetByInstance())) || (await resetInDatabase());
console.log(`${email} is signed out. The new password is ${password}`);
