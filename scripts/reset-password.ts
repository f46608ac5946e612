import { join } from "node:path";
import { parseArgs } from "node:util";
import { execa } from "execa";
import * as z from "zod";
import { hashPassword, randomPassword } from "../worker/accounts/passwords.ts";
import { packageFolder, ROOT } from "./boot/installation.mjs";
import { refuse } from "./boot/refusal.mjs";
import { loadSettings } from "./launcher/settings.ts";
import { workerStateFolder } from "./launcher/worker-settings.ts";

const { values, positionals } = parseArgs({ allowPositionals: true, options: { remote: { type: "boolean" } } });
const email =
  positionals[0]?.trim().toLowerCase() || refuse("Name the account: give its email, such as name@company.com.");

// wrangler takes no parameters, so values travel as hexadecimal, which cannot be read as SQL.
const literal = (text: string) => `CAST(x'${Buffer.from(text).toString("hex")}' AS TEXT)`;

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
console.log(`${email} is signed out everywhere. The new password is ${password}`);
