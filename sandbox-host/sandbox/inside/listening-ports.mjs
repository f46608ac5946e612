import { existsSync, readFileSync } from "node:fs";

const LISTENING = /^\s*\d+: \w+:(\w{4}) \S+ 0A /gm;
/** The kernel hands out ports from here up when a program asks for any free one. */
const FIRST_EPHEMERAL_PORT = 32_768;
const isDebugger = (/** @type {number} */ port) => port >= 9_229 && port <= 9_239;

const listening = () =>
  ["/proc/net/tcp", "/proc/net/tcp6"]
    .filter(existsSync)
    .flatMap((table) => [...readFileSync(table, "utf8").matchAll(LISTENING)])
    .map(([, port = ""]) => Number.parseInt(port, 16));

/** Lists the ports that are opened from now on, by any program, each with the one that was most likely asked for. */
export function watchPorts() {
  const ours = new Set(listening());
  return () =>
    listening()
      .filter((port) => !ours.has(port) && !isDebugger(port))
      .map((port) => [port, port < FIRST_EPHEMERAL_PORT ? port : 0]);
}
