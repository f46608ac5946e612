import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import * as z from "zod";
import type { Effort } from "../../worker/protocol/api/messages.ts";
import type { Conversation, StoredAttachment } from "../../worker/protocol/host/checkpoints.ts";
import type { ModelGrant } from "../../worker/protocol/host/model-access.ts";
import type { Question } from "../../worker/protocol/host/turns.ts";
import type { Guard, Machine, Mount } from "../sandbox/sandbox.ts";
import type { BlobStore } from "../source/blob-store.ts";
import { TurnFailure } from "../turn-failure.ts";
import { AppServer, type CodexFolders } from "./app-server.ts";
import { chooseModels } from "./choose-model.ts";
import { CONFINED_PROFILE, READ_ONLY_PROFILE } from "./config.ts";
import { ConversationFile, type Thread } from "./conversation-file.ts";
import { provideImages } from "./images.ts";
import { DEVELOPER_INSTRUCTIONS } from "./instructions.ts";
import type { ModelMeter } from "./model-meter.ts";
import {
  type Answer,
  type FinishedTurn,
  type Notification,
  type Progress,
  progressOf,
  stepOf,
  withMessage,
} from "./notifications.ts";
import type { Prompt } from "./prompt.ts";
import type { Tools } from "./tools.ts";

/** Codex gets this long to end its own commands before it is killed. */
const CLEAN_UP_GRACE_MS = 500;

const REASONING: Record<Effort, string> = { quick: "low", thorough: "high" };

const StartedTurn = z.object({ turn: z.object({ id: z.string() }) });
const OpenedThread = z.object({
  thread: z.object({ id: z.string(), path: z.string() }),
  activePermissionProfile: z.object({ id: z.string() }).nullish(),
});

export type AgentTurn = {
  prompt: Prompt;
  meter: ModelMeter;
  signal: AbortSignal;
  tools: Tools;
  onProgress(progress: Progress): void;
  onStep(text: string): void;
  onQuestion(question: Question): string | undefined;
};

type CodexProcess = {
  codex: AppServer;
  /** The process sees the borrowed packages that lie in this folder of the host. */
  packagesAt: string | undefined;
  thread?: Thread;
  turnId?: string;
  choice?: { bearer: string; models: Record<Effort, string | undefined> };
};

/** Runs a session's Codex process, which starts when a request is first typed or sent, and stays for the next. */
export class Agent {
  private readonly machine: Machine;
  private readonly folders: CodexFolders;
  private readonly guard: Guard;
  private readonly packages: () => Mount | undefined;
  private readonly file: ConversationFile;
  private readonly blobs: BlobStore;
  private stored: Conversation | undefined;
  private running: CodexProcess | undefined;
  private listen: ((notification: Notification) => void) | undefined;

  constructor(
    machine: Machine,
    folders: CodexFolders,
    blobs: BlobStore,
    guard: Guard,
    packages: () => Mount | undefined,
  ) {
    this.packages = packages;
    this.guard = guard;
    this.blobs = blobs;
    this.machine = machine;
    this.folders = folders;
    this.file = new ConversationFile(machine.isolation, folders.codexHome, blobs);
  }

  get conversation() {
    return this.stored;
  }

  /** Sets the conversation that the next Codex process continues. */
  remember(conversation: Conversation | undefined) {
    this.stored = conversation;
  }

  /** Puts exactly these images where Codex can read them. */
  provide(images: StoredAttachment[]) {
    return provideImages(this.machine.isolation, this.folders.attachments, this.blobs, images);
  }

  /** A sandbox keeps the mounts that it started with, so new packages need a new process. Call this between turns. */
  async stopIfOutdated() {
    const packages = this.packages();
    if (packages && packages.host !== this.running?.packagesAt) await this.stop();
  }

  async warmUp() {
    await (this.running ?? (await this.start())).codex.relay.loadTools();
  }

  /** Returns Codex's answer. After a throw, call `stop`, which also makes it forget this turn. */
  async run({ prompt, meter, signal, tools, onProgress, onStep, onQuestion }: AgentTurn): Promise<Answer> {
    const { mayWrite, effort = "quick", ...content } = prompt;
    const grant = await meter.anyGrant();
    const running = this.running ?? (await this.start());
    const model = (await this.modelsFor(running, grant, signal))[effort];
    meter.model = model;
    running.thread ??= await this.openThread(running.codex, model);
    const { codex, thread } = running;

    let answer: Answer = { text: "", questions: [] };
    const finished = Promise.withResolvers<FinishedTurn>();
    this.listen = (notification) => {
      if (notification.method === "turn/completed") finished.resolve(notification.params.turn);
      answer = withMessage(answer, notification, onQuestion);
      const progress = progressOf(notification);
      const step = stepOf(notification);
      if (step) onStep(step);
      if (progress) onProgress(progress);
    };
    const ended = AbortSignal.any([signal, meter.failed]);
    codex.relay.meter = meter;
    codex.relay.tools = tools;
    try {
      ended.throwIfAborted();
      const aborted = once(ended, "abort");
      const permissions = this.permissions(mayWrite);
      const params = { threadId: thread.id, model, effort: REASONING[effort], permissions, ...content };
      running.turnId = (await codex.request("turn/start", params, StartedTurn)).turn.id;
      await Promise.race([finished.promise, codex.died, aborted]);
      ended.throwIfAborted();
    } finally {
      codex.relay.meter = undefined;
      codex.relay.tools = undefined;
      running.turnId = undefined;
      this.listen = undefined;
    }

    const { status, error } = await finished.promise;
    if (status !== "completed") throw meter.transientFailure ?? failureOf(error);
    // A command that outlived the turn could change files after they were saved.
    await this.endCommands(running);
    return answer;
  }

  /** Adds the user's words to the turn under way. Returns false if Codex has finished. */
  async steer(text: string): Promise<boolean> {
    const { codex, thread, turnId } = this.running ?? {};
    if (!codex || !thread || !turnId) return false;
    const params = { threadId: thread.id, expectedTurnId: turnId, input: [{ type: "text", text }] };
    return codex.request("turn/steer", params, z.unknown()).then(
      () => true,
      () => false,
    );
  }

  storeConversation(): Promise<Conversation> {
    const thread = this.running?.thread;
    if (!thread) throw new Error("Codex ended before its conversation was stored");
    return this.file.store(thread);
  }

  async stop() {
    const { running } = this;
    if (!running) return;
    this.running = undefined;
    // Killing a sandbox ends all within it. Without one, only Codex knows where its commands are.
    if (!this.machine.isolation.isolated) {
      await Promise.race([this.endCommands(running).catch(() => {}), setTimeout(CLEAN_UP_GRACE_MS)]);
    }
    await running.codex.stop();
  }

  private async start(): Promise<CodexProcess> {
    await this.file.restore(this.stored);
    const packages = this.packages();
    const running = {
      packagesAt: packages?.host,
      codex: await AppServer.start(this.machine, { ...this.folders, packages }, (notification) =>
        this.listen?.(notification),
      ),
    };
    this.running = running;
    this.guard(running.codex.service, (sentence) => {
      running.codex.relay.meter?.giveUp(new TurnFailure("over_budget", sentence));
      void running.codex.stop();
    });
    running.codex.died.catch(() => {
      if (this.running === running) this.running = undefined;
    });
    return running;
  }

  private async modelsFor(running: CodexProcess, grant: ModelGrant, signal: AbortSignal) {
    if (running.choice?.bearer !== grant.bearer) {
      running.choice = { bearer: grant.bearer, models: await chooseModels(running.codex, grant, signal) };
    }
    return running.choice.models;
  }

  private async openThread(codex: AppServer, model: string | undefined): Promise<Thread> {
    const cwd = this.machine.isolation.pathOf(this.folders.source);
    const options = { cwd, model, permissions: this.permissions(true), developerInstructions: DEVELOPER_INSTRUCTIONS };
    const { thread, activePermissionProfile } = this.stored
      ? await codex.request(
          "thread/resume",
          { ...options, threadId: this.stored.threadId, excludeTurns: true },
          OpenedThread,
        )
      : await codex.request("thread/start", options, OpenedThread);
    if (this.machine.codexConfinesCommands && activePermissionProfile?.id !== CONFINED_PROFILE) {
      throw new Error("Codex dropped the permission profile");
    }
    return thread;
  }

  private permissions(mayWrite: boolean) {
    if (!this.machine.codexConfinesCommands) return undefined;
    return mayWrite ? CONFINED_PROFILE : READ_ONLY_PROFILE;
  }

  private async endCommands({ codex, thread }: CodexProcess) {
    if (thread) await codex.request("thread/backgroundTerminals/clean", { threadId: thread.id }, z.unknown());
  }
}

function failureOf(error: FinishedTurn["error"]): TurnFailure {
  if (error?.codexErrorInfo === "contextWindowExceeded") return new TurnFailure("conversation_too_long");
  const isCutOff = /stream (disconnected|closed)/i.test(error?.message ?? "");
  return isCutOff ? new TurnFailure("model_unavailable") : new TurnFailure("internal", error?.message);
}
