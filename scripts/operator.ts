import { existsSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { refuse } from "./boot/refusal.mjs";
import { backUp } from "./operator/backup.ts";
import { Instance, Refusal } from "./operator/instance.ts";
import { addUser, disableUser, enableUser } from "./operator/people.ts";
import { restore } from "./operator/restore.ts";

const [command = "", operand = "", another] = parseArgs({ allowPositionals: true }).positionals;
// npm runs a script in the package's folder, wherever it was typed.
const path = () => resolve((process.env.npm_lifecycle_event === "start" && process.env.INIT_CWD) || ".", operand);

const COMMANDS: Record<string, (instance: Instance) => Promise<void>> = {
  backup: (instance) => backUp(instance, path()),
  restore: (instance) => restore(instance, path()),
  "add-user": (instance) => addUser(instance, operand),
  "disable-user": (instance) => disableUser(instance, operand, another),
  "enable-user": (instance) => enableUser(instance, operand),
};

if (!operand.trim())
  refuse(`Name the ${command.endsWith("user") ? "account by its email" : "file"}: see "reshape --help".`);
if (!command.endsWith("user") && (operand.endsWith("/") || statSync(path(), { throwIfNoEntry: false })?.isDirectory()))
  refuse(`${operand} is a folder: name a file.`);

await COMMANDS[command]?.(new Instance()).catch((error) => {
  // Node's and SQLite's own errors have a code, and say what is wrong with the disk.
  if (!(error instanceof Refusal) && !error?.code) throw error;
  const canGoOn = command === "backup" && existsSync(`${path()}.partial`) && !error.message.includes(".partial is");
  refuse(`${error.message}${canGoOn ? "\nRun the same command again to carry on." : ""}`);
});
