import { parseArgs } from "node:util";
import { IS_CHECKOUT } from "./installation.mjs";
import { refuse } from "./refusal.mjs";

export const HELP = `Change a real application by chatting, and watch it change in a live preview.

Usage
  reshape [start]                 Runs reshape, and prints its address
  reshape host                    Runs a sandbox host for the Worker at PUBLIC_URL, with its HOST_SECRET
  reshape doctor                  Checks isolation, Chromium, Codex and the model connection
  reshape reset-password <email>  Prints a new password. With --remote, by way of Cloudflare

For a running reshape: this computer's, or the one at PUBLIC_URL with its AUTH_SECRET
  reshape backup <file>                       Writes all that it holds
  reshape restore <file>                      Loads a backup into one that is empty
  reshape add-user <email>                    Makes an account, even if sign-up is closed
  reshape disable-user <email> [<successor>]  Shuts a person out. The successor gets the apps that only they own
  reshape enable-user <email>                 Lets them in again

Options
  --port <number>      The port to listen on (PORT, default 8000; for a host, HOST_PORT)
  --data-dir <folder>  Where everything is stored (DATA_DIR, default .data)
  -h, --help           Prints this
  -v, --version        Prints the version

Options win over the environment, which wins over .env in the current folder.
The other settings are in docs/operators/settings.md.`;

const OPTIONS = /** @type {const} */ ({
  port: { type: "string" },
  "data-dir": { type: "string" },
  dev: { type: "boolean" },
  remote: { type: "boolean" },
  help: { type: "boolean", short: "h" },
  version: { type: "boolean", short: "v" },
});

const OF_OPERATOR = { script: "operator", options: ["port", "data-dir"], operands: 1 };

/**
 * Each is a script of the same name, unless it names another.
 * @type {Record<string, { script?: string, options: string[], operands: number }>}
 */
const COMMANDS = {
  start: { options: ["port", "data-dir", ...(IS_CHECKOUT ? ["dev"] : [])], operands: 0 },
  host: { options: ["port", "data-dir"], operands: 0 },
  doctor: { options: ["port", "data-dir"], operands: 0 },
  "reset-password": { options: ["port", "data-dir", "remote"], operands: 1 },
  backup: OF_OPERATOR,
  restore: OF_OPERATOR,
  "add-user": OF_OPERATOR,
  "disable-user": { ...OF_OPERATOR, operands: 2 },
  "enable-user": OF_OPERATOR,
};

/** @param {string} problem @returns {never} */
const misuse = (problem) => refuse(`${problem}: see "reshape --help".`);

/** @param {string[]} args */
export function readCommandLine(args) {
  // Node's own complaints run to several sentences.
  const { values, positionals, tokens } = parseArgs({ args, options: OPTIONS, strict: false, tokens: true });
  if (values.help) return "help";
  if (values.version) return "version";

  const [name = "start", ...operands] = positionals;
  const command = Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined;
  const known = command?.options ?? Object.keys(OPTIONS);
  const switches = [];
  for (const token of tokens) {
    if (token.kind !== "option") continue;
    const { rawName, value, inlineValue } = token;
    if (!known.includes(token.name))
      misuse(`There is no option ${rawName}${name === "start" || !command ? "" : ` for ${name}`}`);
    if (OPTIONS[/** @type {keyof typeof OPTIONS} */ (token.name)].type === "boolean") {
      if (value !== undefined) misuse(`${rawName} takes no value`);
      switches.push(rawName);
    } else if (!value?.trim() || (!inlineValue && value.startsWith("-"))) misuse(`${rawName} needs a value`);
  }
  if (!command) return misuse(`There is no command "${name}"`);
  if (operands.length > command.operands) misuse(`"${operands[command.operands]}" is one argument too many`);

  /** @type {NodeJS.ProcessEnv} */
  const settings = {};
  const { port, "data-dir": dataDir } = values;
  if (typeof port === "string") {
    if (!/^\d+$/.test(port) || Number(port) < 1 || Number(port) > 65_535)
      refuse("--port must be a number from 1 to 65535.");
    settings[name === "host" ? "HOST_PORT" : "PORT"] = port;
  }
  if (typeof dataDir === "string") settings.DATA_DIR = dataDir;
  const { script } = command;
  return { name: script ?? name, args: [...switches, "--", ...(script ? [name] : []), ...operands], settings };
}
