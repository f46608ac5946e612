// Runs a recipe's services, set-up steps and further processes, one after the other.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pipeline } from "node:stream";
import { setTimeout } from "node:timers/promises";

/** @typedef {import("./protocol.ts").Part} Part */

const POLL_MS = 20;
const RELEASE_TRIES = 100;
/** A process that opens no port by then is taken to need none. */
const PORT_TIMEOUT_MS = 60_000;
/** A file watcher stays alive when the program under it has crashed. */
export const WATCHER_GAVE_UP = /\[nodemon\] app crashed|^Failed running '|^Node\.js v\d+\.\d+\.\d+$/;

/** @param {number} port @param {string} path */
function forwardToSocket(port, path) {
  const server = createServer({ noDelay: true }, (client) => pipeline(client, connect(path), client, () => {}));
  return once(server.listen(port, "127.0.0.1"), "listening");
}

/**
 * @param {{ report(message: import("./protocol.ts").ServeReport): void, openPorts(): number[], ownGroups: boolean, log?(line: string): void }} surroundings
 * Only a sandbox ends process groups along with us, so without one a part cannot have its own, nor restart alone.
 */
export function partsRunner({ report, openPorts, ownGroups, log = console.log }) {
  /** @type {Map<string, () => Promise<unknown>>} */
  const stoppers = new Map();

  /** @param {Part} part */
  async function start({ name, cwd, command, env, until, mayFail, forward }) {
    const known = new Set(openPorts());
    report({ type: "part", name, status: "starting" });
    mkdirSync(cwd, { recursive: true });
    // Some servers quit when their input ends, but a step must not wait for an answer.
    const child = spawn("sh", ["-c", `exec 2>&1\n${command}`], {
      cwd,
      env: { ...startingEnv, ...env },
      detached: ownGroups,
      stdio: [until === "exit" ? "ignore" : "pipe", "pipe", "inherit"],
    });
    let isStopping = false;
    let hasLoggedReady = false;
    const fail = () => {
      if (isStopping) return;
      report({ type: "part", name, status: "failed" });
      if (!mayFail) process.stdout.write("", () => process.exit(1));
    };
    const lines = createInterface({ input: child.stdout ?? process.stdin }).on("line", (line) => {
      log(`[${name}] ${line}`);
      hasLoggedReady ||= typeof until === "object" && line.includes(until.line);
      if (until !== "exit" && WATCHER_GAVE_UP.test(line)) fail();
    });
    const closed = once(lines, "close");
    const ended = once(child, "exit").then(([code]) => Promise.race([closed, setTimeout(200)]).then(() => code));

    if (until === "exit") {
      if ((await ended) === 0) return report({ type: "part", name, status: "done" });
      fail();
      return mayFail || new Promise(() => {});
    }
    // A worker may have had nothing to do.
    void ended.then((code) =>
      code === 0 && until === "started" && !isStopping ? report({ type: "part", name, status: "done" }) : fail(),
    );
    /** @type {number[]} */
    const own = [];
    stoppers.set(name, async () => {
      isStopping = true;
      try {
        process.kill(-Number(child.pid), "SIGKILL");
      } catch {
        // The process has ended by itself.
      }
      // The shell ends before the server under it has let go of its port.
      await ended;
      for (let tries = 0; tries < RELEASE_TRIES && openPorts().some((port) => own.includes(port)); tries++)
        await setTimeout(POLL_MS);
    });
    const deadline = Date.now() + PORT_TIMEOUT_MS;
    const hasPort = () => Date.now() > deadline || openPorts().some((port) => !known.has(port));
    while (until !== "started" && !(until === "port" ? hasPort() : hasLoggedReady)) await setTimeout(POLL_MS);
    if (forward) await forwardToSocket(forward.port, join(cwd, forward.socket));
    own.push(...openPorts().filter((port) => !known.has(port)));
    report({ type: "part", name, status: "running" });
  }

  return {
    start,
    /** @param {Part} part */
    async restart(part) {
      await stoppers.get(part.name)?.();
      await start(part);
    },
  };
}

/** The page's variables are added to this process later, and the other parts must not inherit them. */
const startingEnv = { ...process.env };
