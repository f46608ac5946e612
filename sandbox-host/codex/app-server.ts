import { randomBytes } from "node:crypto";
import { createInterface } from "node:readline";
import { JSONRPCClient, JSONRPCServer, JSONRPCServerAndClient } from "json-rpc-2.0";
import * as z from "zod";
import manifest from "../../package.json" with { type: "json" };
import { log } from "../log.ts";
import { receiveListeners } from "../sandbox/handover.ts";
import { LogTail } from "../sandbox/log-tail.ts";
import { type Machine, type Mount, Service } from "../sandbox/sandbox.ts";
import { codexFolder, NODE, SCRIPTS } from "../sandbox/tools.ts";
import { CONFINED_PROFILE, codexConfig, TICKET_VARIABLE } from "./config.ts";
import { Notification } from "./notifications.ts";
import { Relay } from "./relay.ts";

/** Every request is answered at once. The work of a turn arrives as notifications. */
const REQUEST_TIMEOUT_MS = 60_000;

const Envelope = z.looseObject({ method: z.string().optional(), id: z.unknown().optional() });

export type CodexFolders = Record<"source" | "codexHome" | "attachments" | "modules" | "runningCopy", Mount> & {
  twin: { runningCopy: Mount };
  packages?: Mount | undefined;
};

/** Wraps one `codex app-server` process in its sandbox, with the relay that is its only way out. */
export class AppServer {
  readonly relay: Relay;
  /** This promise rejects when the process ends, for whatever reason. */
  readonly died: Promise<never>;
  readonly service: Service;
  private readonly rpc: JSONRPCServerAndClient;

  private constructor(service: Service, relay: Relay, onNotification: (notification: Notification) => void) {
    this.service = service;
    this.relay = relay;
    const { stdin, stdout, stderr } = service.child;
    const errors = new LogTail();
    errors.follow(stderr);
    this.died = service.ended.then((how) => {
      relay.close();
      throw new Error(`Codex ended (${how}): ${errors.lines.slice(-3).join(" ")}`);
    });

    // No method is served, so a request for approval is refused rather than left waiting.
    const client = new JSONRPCClient((message) => void stdin?.write(`${JSON.stringify(message)}\n`));
    this.rpc = new JSONRPCServerAndClient(new JSONRPCServer(), client);
    this.died.catch((error) => this.rpc.rejectAllPendingRequests(error.message));
    if (!stdout) return;
    createInterface({ input: stdout }).on("line", async (line) => {
      try {
        const message = Envelope.parse(JSON.parse(line));
        const notification = Notification.safeParse(message).data;
        if (notification) onNotification(notification);
        else if (message.id !== undefined) await this.rpc.receiveAndSend({ jsonrpc: "2.0", ...message });
      } catch (error) {
        log.warn({ err: error }, "Ignored a line from Codex");
      }
    });
  }

  static async start(machine: Machine, folders: CodexFolders, onNotification: (notification: Notification) => void) {
    const { isolation, codexConfinesCommands: confineCommands } = machine;
    const codex = codexFolder();
    const home = isolation.pathOf(folders.codexHome);
    const ticket = randomBytes(32).toString("base64url");
    const job = {
      command: [
        isolation.pathOf(NODE),
        `${isolation.pathOf(SCRIPTS)}/start-codex.mjs`,
        `${isolation.pathOf(codex)}/bin/codex`,
      ],
      cwd: folders.source,
      mounts: [
        folders.codexHome,
        folders.attachments,
        folders.modules,
        folders.runningCopy,
        folders.twin.runningCopy,
        codex,
        ...(folders.packages ? [folders.packages] : []),
      ],
      env: { CODEX_HOME: home, [TICKET_VARIABLE]: ticket },
    };
    const service = new Service(isolation, job, ["pipe", "pipe", "pipe", "ipc"]);
    const server = new AppServer(service, new Relay(ticket), onNotification);
    try {
      const [listener] = await Promise.race([server.died, receiveListeners(service, 1)]);
      if (!listener) throw new Error("Codex did not start");
      const relayPort = server.relay.serve(listener);
      service.child.send(
        codexConfig({ relayPort, workspace: isolation.pathOf(folders.source), home, confineCommands }),
      );
      const clientInfo = { name: "reshape", version: manifest.version };
      await server.request("initialize", { clientInfo, capabilities: { experimentalApi: true } }, z.unknown());
      server.rpc.notify("initialized", {});
      return server;
    } catch (error) {
      await server.stop();
      throw error;
    }
  }

  async request<Result>(method: string, params: object, result: z.ZodType<Result>): Promise<Result> {
    const answer = this.rpc.timeout(REQUEST_TIMEOUT_MS).request(method, params);
    return result.parse(await Promise.race([answer, this.died]));
  }

  /** Runs a command as the model's commands are run, and returns what it printed. */
  async execute(command: string[]): Promise<string> {
    const output = z.object({ stdout: z.string(), stderr: z.string() });
    const { stdout, stderr } = await this.request(
      "command/exec",
      { command, permissionProfile: CONFINED_PROFILE },
      output,
    );
    return stdout + stderr;
  }

  stop(): Promise<void> {
    return this.service.stop();
  }
}
