import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, rmSync, statfsSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseEnv } from "node:util";
import * as z from "zod";
import { describeBadSetting, Port, setting } from "../../worker/protocol/common/settings.ts";
import { refuse } from "../boot/refusal.mjs";

const STORED_UNDER = ["AUTH_SECRET", "CREDENTIAL_SECRET"];
const SECRET_NAMES = [...STORED_UNDER, "HOST_SECRET"];
/** A later start needs little, and is how sessions get deleted. */
const FIRST_START_BYTES = 64 * 1024 ** 2;
const LATER_START_BYTES = 4 * 1024 ** 2;

const LocalSettings = z.object({
  PORT: setting(Port.default(8000)),
  DATA_DIR: setting(z.string().default(".data")).transform((path) => resolve(path)),
});

// TextDecoder drops the byte-order mark that some editors write.
const readEnvFile = (path: string) => (existsSync(path) ? parseEnv(new TextDecoder().decode(readFileSync(path))) : {});

export function decodeSettings<Schema extends z.ZodType>(schema: Schema, env: NodeJS.ProcessEnv): z.output<Schema> {
  const result = schema.safeParse(env);
  return result.success ? result.data : refuse(describeBadSetting(result.error));
}

/** The environment, over `.env`. */
export function loadSettings() {
  const env = { ...readEnvFile(".env"), ...process.env };
  const { PORT: port, DATA_DIR: dataDir } = decodeSettings(LocalSettings, env);
  return { port, dataDir, env };
}

const secretsFile = (dataDir: string) => join(dataDir, "secrets.env");

export const generatedSecrets = (dataDir: string) => readEnvFile(secretsFile(dataDir));

/** Falling back to a generated secret would sign everyone out, and hide every key and variable. */
function requireSecretsGivenBefore(env: NodeJS.ProcessEnv, dataDir: string) {
  const path = join(dataDir, "secrets-given");
  const generated = generatedSecrets(dataDir);
  const before = existsSync(path) ? readFileSync(path, "utf8").split("\n") : [];
  const missing = STORED_UNDER.filter((name) => before.includes(name) && !env[name]);
  if (missing.length > 0)
    refuse(
      `The data in ${dataDir} was last used with your own ${missing.join(" and ")}: set the same again, or delete ${path} to use what secrets.env has.`,
    );
  writeFileSync(path, STORED_UNDER.filter((name) => env[name] && env[name] !== generated[name]).join("\n"));
}

/** Fills in the secrets that are not set, from those that were generated on the first start. */
export function withSecrets(env: NodeJS.ProcessEnv, dataDir: string): NodeJS.ProcessEnv {
  requireSecretsGivenBefore(env, dataDir);
  const path = secretsFile(dataDir);
  if (!existsSync(path)) {
    const lines = SECRET_NAMES.map((name) => `${name}=${randomBytes(32).toString("hex")}\n`);
    writeFileSync(path, lines.join(""), { mode: 0o600, flush: true });
  }
  const generated = generatedSecrets(dataDir);
  return { ...env, ...Object.fromEntries(SECRET_NAMES.map((name) => [name, env[name] || generated[name]])) };
}

function isRunning(pid: number): boolean {
  // A restarted container hands out the same few numbers again, to our own threads among others.
  if ([process.pid, process.ppid].some((own) => pid === own || existsSync(`/proc/${own}/task/${pid}`))) return false;
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch {
    return false;
  }
}

const refuseFullDisk = (dataDir: string) =>
  refuse(`The disk that holds ${dataDir} is full: free about 2 GB there, or set DATA_DIR to a folder on another.`);

/** Two instances on one data folder would corrupt it. */
export function claimDataDir(dataDir: string, part: "launcher" | "host") {
  const lockFile = join(dataDir, `${part}.pid`);
  const holder = existsSync(lockFile) ? Number(readFileSync(lockFile, "utf8")) : 0;
  if (isRunning(holder)) {
    refuse(
      `Process ${holder} is already using ${dataDir}: stop it, set another DATA_DIR, or delete ${lockFile} if that is not reshape.`,
    );
  }
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    writeFileSync(lockFile, `${process.pid}`);
  } catch (error) {
    if (Object(error).code === "ENOSPC") refuseFullDisk(dataDir);
    refuse(`The data folder ${dataDir} cannot be written: set DATA_DIR to one that can.`);
  }
  process.on("exit", () => rmSync(lockFile, { force: true }));
  const { bavail, bsize } = statfsSync(dataDir);
  const isFirstStart = !existsSync(join(dataDir, "host"));
  if (bavail * bsize < (isFirstStart ? FIRST_START_BYTES : LATER_START_BYTES)) refuseFullDisk(dataDir);
}
