import { parseArgs } from "node:util";
import { STATIC_SITE } from "../../../../worker/protocol/common/frameworks.ts";
import type { Start, ViteFlags } from "../../../sandbox/inside/protocol.ts";
import { quote } from "../../../sandbox/sandbox.ts";
import type { App } from "../toolchain.ts";

/** Returns a script's command, preceded by the "pre" script that npm would run. */
function scriptCommand({ manifest }: App, name: string): string {
  return [manifest?.scripts[`pre${name}`], manifest?.scripts[name]].filter(Boolean).join(" && ");
}

/** Returns null for a static site. The script's text is run directly, which saves an npm process per session. */
export function detectedStartCommand(app: App): string | null {
  if (app.framework === STATIC_SITE) return null;
  if (app.command) return app.command;
  return app.script ? scriptCommand(app, app.script) : (app.framework.command ?? `node ${quote(`./${app.mainFile}`)}`);
}

/** A server that starts from compiled output needs compiling first. */
export function detectedBuildCommand(app: App): string | null {
  const { framework, manifest, script = "" } = app;
  const runsOutput =
    framework.refresh === "restart" && /\b(dist|build|out|lib)\//.test(manifest?.scripts[script] ?? "");
  return runsOutput && manifest?.scripts.build ? scriptCommand(app, "build") : null;
}

/** Matches the end of a word in a script, which may hold other commands in quotes. */
const END = String.raw`(?=[\s"';&|)]|$)`;
const VALUE = String.raw`[^\s"';&|)]+`;

const LOCAL_HABITS = [
  String.raw`\s--(open|ssl|https|experimental-https)(=${VALUE}|\s+(true|false|/${VALUE}))?${END}`,
  // Only a bare -o means "open". With a value it names an output file, as for Tailwind or esbuild.
  String.raw`\s-o(?=\s+-|\s*(["';&|)]|$))`,
  String.raw`\s(--host|--hostname|-H)(=${VALUE}|\s+(?!-)${VALUE}|(?!\s+["']))${END}`,
  String.raw`\b(set|export)\s+(HOST|HTTPS|BROWSER)=${VALUE}\s*(&&|;)\s*`,
  String.raw`\b(HOST|HTTPS|BROWSER)=${VALUE}\s+(?![&;])`,
].map((pattern) => new RegExp(pattern, "g"));

/** Removes what assumes a developer's own computer: a browser to open, a host name, a certificate, a .env file. */
export function forPreview(command: string): string {
  return LOCAL_HABITS.reduce((rest, pattern) => rest.replace(pattern, ""), command).replace(
    /--env-file(?=[= ])/g,
    "--env-file-if-exists",
  );
}

/** Node knows that flag from 22.9 on, so for an earlier one the shell looks for the file. */
export const forOldNode = (command: string) =>
  command.replace(/--env-file-if-exists[= ]([\w./-]+)/g, "$$([ ! -f $1 ] || echo --env-file=$1)");

const TEXT = { type: "string" } as const;
const SWITCH = { type: "boolean" } as const;
const VITE_OPTIONS = {
  mode: { ...TEXT, short: "m" },
  config: { ...TEXT, short: "c" },
  base: TEXT,
  port: TEXT,
  strictPort: SWITCH,
  force: SWITCH,
};

/** Returns undefined unless the command is Vite alone, with flags that we know. */
function viteFlags(command: string): ViteFlags | undefined {
  const flags = /^vite(?: dev| serve)?((?: [\w./=-]+)*)$/.exec(command.trim().replace(/\s+/g, " "))?.[1];
  try {
    return flags === undefined
      ? undefined
      : parseArgs({ args: flags.split(" ").slice(1), options: VITE_OPTIONS }).values;
  } catch {
    return undefined;
  }
}

export function parseStartCommand(command: string | null): Start {
  if (command === null) return { kind: "files" };
  const flags = viteFlags(command);
  return flags ? { kind: "vite", flags } : { kind: "command", command };
}
