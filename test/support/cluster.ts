import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmod, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { vi } from "vitest";
import { findNginx, NO_NGINX } from "../../deploy/find-nginx.ts";
import { freePort } from "../../scripts/launcher/ports.ts";
import { ROOT } from "./product.ts";
import { WAIT_TIMEOUT_MS } from "./timeouts.ts";

export const jsonLines = (text) => text.match(/^\{.*\}$/gm)?.map((line) => JSON.parse(line)) ?? [];

/** A sandbox host on a port and a folder of its own. Its output is kept across restarts. */
export async function prepareHost() {
  const dataDir = await mkdtemp(join(tmpdir(), "reshape-host-"));
  const port = await freePort();
  let child: ReturnType<typeof spawn> | undefined;
  let ended: Promise<unknown> | undefined;
  const host = {
    address: `127.0.0.1:${port}`,
    output: "",
    logged: (msg, sessionId) =>
      jsonLines(host.output).filter((line) => line.msg === msg && line.sessionId === sessionId),
    signal: (name) => child?.kill(name),
    async start(settings) {
      const { PATH, HOME, NODE_COMPILE_CACHE } = process.env;
      const env = { PATH, HOME, NODE_COMPILE_CACHE, ...settings, DATA_DIR: dataDir, HOST_PORT: `${port}` };
      child = spawn(process.execPath, [join(ROOT, "sandbox-host/main.ts")], {
        env,
        stdio: ["ignore", "pipe", "pipe", "ipc"],
      });
      for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (host.output += chunk));
      ended = once(child, "exit");
      const isReady = await Promise.race([once(child, "message").then(() => true), ended.then(() => false)]);
      if (!isReady) throw new Error(`The host ended early:\n${host.output}`);
    },
    async kill(signal = "SIGKILL") {
      host.signal(signal);
      host.signal("SIGCONT");
      await ended;
    },
    async dispose() {
      await host.kill("SIGTERM");
      await rm(dataDir, { recursive: true, force: true, maxRetries: 5 });
    },
  };
  return host;
}

/** Runs deploy/nginx.conf, with only its addresses, its log's place and TLS changed. */
export async function startNginx(hosts) {
  const program = findNginx();
  if (!program) throw new Error(NO_NGINX);
  const prefix = await mkdtemp(join(tmpdir(), "reshape-nginx-"));
  const port = await freePort();
  // Started as root, its workers run as another user.
  await chmod(prefix, 0o755);
  const addresses = hosts.map(({ address }) => address);
  const shipped = (await readFile(join(ROOT, "deploy/nginx.conf"), "utf8"))
    .replaceAll(/10\.0\.0\.\d+:\d+/g, () => addresses.shift())
    .replace("443 ssl", `127.0.0.1:${port}`)
    .replaceAll(/^ *ssl_.*$/gm, "")
    .replace("/var/log/nginx/", `${prefix}/`);
  const folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((name) => `${name}_temp_path ${name};`);
  const config = `daemon off; pid nginx.pid; events {} http { access_log off; ${folders.join(" ")}\n${shipped}}`;
  await writeFile(join(prefix, "nginx.conf"), config);

  const args = ["-p", prefix, "-c", "nginx.conf", "-e", "stderr"];
  const child = spawn(program, args, { stdio: ["ignore", "ignore", "pipe"] });
  const ended = once(child, "exit");
  let errors = "";
  child.stderr.on("data", (chunk) => (errors += chunk));
  const isListening = () => readFile(join(prefix, "nginx.pid"));
  await Promise.race([
    vi.waitFor(isListening, WAIT_TIMEOUT_MS),
    ended.then(() => Promise.reject(new Error(`nginx ended early:\n${errors}`))),
  ]);
  return {
    url: `http://127.0.0.1:${port}`,
    output: () => readFile(join(prefix, "reshape.log"), "utf8"),
    async dispose() {
      child.kill("SIGTERM");
      await ended;
      await rm(prefix, { recursive: true, force: true });
    },
  };
}
