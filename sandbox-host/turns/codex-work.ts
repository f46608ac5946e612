import { MAX_MESSAGE_CHARS } from "../../worker/protocol/common/limits.ts";
import type { Conversation } from "../../worker/protocol/host/checkpoints.ts";
import type { TurnRequest } from "../../worker/protocol/host/turns.ts";
import type { App } from "../app/app.ts";
import type { Fault } from "../check/baseline.ts";
import { sameProblem } from "../check/browser/compare.ts";
import type { Agent } from "../codex/agent.ts";
import { describeFaults, describeIgnored, describeLosses, describeMissing } from "../codex/instructions.ts";
import type { ModelMeter } from "../codex/model-meter.ts";
import type { Answer } from "../codex/notifications.ts";
import { buildPrompt, type Prompt } from "../codex/prompt.ts";
import type { Tree } from "../source/files.ts";
import type { History } from "../source/history.ts";
import { TurnFailure } from "../turn-failure.ts";
import { splitTrailers } from "./captions.ts";
import type { Proposal, Validate } from "./change-pipeline.ts";
import { FRESH_CONVERSATION } from "./notes.ts";
import { pageContextOf } from "./page-context.ts";
import type { ToolDeps, ToolOptions } from "./tools/tool-context.ts";
import { withTools } from "./tools/turn-tools.ts";

const MAX_REPAIRS = 2;
const MAX_IGNORED_NAMED = 50;
/** Only a fresh conversation fixes these failures. */
const SPOILT = ["conversation_too_long", "conversation_refused"];

type Deps = ToolDeps & {
  app: Pick<App, "server">;
  agent: Agent;
  history: History;
  meter: ModelMeter;
  projectBrief(): Promise<string>;
  signal: AbortSignal;
};

/** Runs Codex's part of one turn. */
export class CodexWork {
  readonly meter: ModelMeter;
  /** This is set once Codex has finished and its conversation is stored. */
  conversation: Conversation | undefined;
  private readonly deps: Deps;
  private readonly notes: string[] = [];
  private start: Tree | undefined;

  constructor(deps: Deps) {
    this.deps = deps;
    this.meter = deps.meter;
  }

  async answer(request: TurnRequest, start: Tree, tries?: ToolOptions["tries"]) {
    const answer = await this.firstAnswer(request, { start, tries });
    this.conversation = await this.deps.agent.storeConversation();
    return this.describeAnswer(answer);
  }

  /** Answers in a conversation of its own, which knows nothing of the work and is then forgotten. */
  async answerAfresh(request: TurnRequest, start: Tree) {
    const { agent } = this.deps;
    const earlier = agent.conversation;
    await agent.stop();
    agent.remember(undefined);
    try {
      return this.describeAnswer(await this.firstAnswer(request, { start }));
    } finally {
      await agent.stop();
      agent.remember(earlier);
    }
  }

  /** Has Codex change the source, and repair what the check finds. If the model fails, the last attempt stands. */
  async change(request: TurnRequest, start: Tree, validate: Validate) {
    const { agent, source, pipeline, report, step } = this.deps;
    const options = { start, validate };
    let answer = await this.firstAnswer(request, options);
    const { trailers } = splitTrailers(answer.text);
    let staged = await source.stage(start);
    let hasModel = true;
    const followUp = async (detail: string, text: string) => {
      report({ status: "working", detail });
      try {
        answer = await this.runPrompt(
          { input: [{ type: "text", text }], mayWrite: true, effort: request.effort },
          options,
        );
        Object.assign(trailers, splitTrailers(answer.text).trailers);
        staged = await source.stage(start);
      } catch (error) {
        if (!(error instanceof TurnFailure)) throw error;
        hasModel = false;
        await agent.stop();
      }
    };

    if (staged.ignored.length > 0)
      await followUp(
        "Some files would not be saved. Sorting that out",
        describeIgnored(staged.ignored.slice(0, MAX_IGNORED_NAMED)),
      );
    let last = await pipeline.attempt(await this.tidied(start, staged), validate);
    const tried: Fault[] = [];
    let repairs = 0;
    const heard = { loss: false, missing: false };
    const { tests } = await pipeline.begin();
    while (hasModel) {
      const { faults = [], missing = [] } = last.finding ?? {};
      const { revision } = tests;
      const losesData = faults.length === 0 && last.data.losses.length > 0 && !heard.loss;
      const isRepair = faults.length > 0 || losesData;
      // Repairs stop when an error survives one, since another try is unlikely to fix it.
      const hasSurvived = faults.some((fault) => tried.some((old) => sameProblem(old, fault)));
      if (isRepair ? hasSurvived || repairs === MAX_REPAIRS : missing.length === 0 || heard.missing) break;
      tried.push(...faults);
      if (last.tree !== staged.tree) await source.apply(last.tree);
      if (losesData) {
        heard.loss = true;
        step("The check found that data would be lost");
        await followUp("That would remove data. Looking at it again", describeLosses(last.data.losses));
      } else if (isRepair) {
        step("The check found an error");
        await followUp("That broke something. Repairing it", describeFaults(faults));
      } else {
        heard.missing = true;
        step("The check asked for more evidence");
        await followUp("Showing that it works", describeMissing(missing));
      }
      const isSame = staged.tree === last.tree && tests.revision === revision;
      if (!hasModel || (isSame && !losesData)) break;
      if (isSame) continue;
      if (isRepair) repairs++;
      last = await pipeline.attempt(await this.tidied(start, staged), validate);
    }
    if (hasModel) this.conversation = await agent.storeConversation();
    return { ...this.describeAnswer(answer), trailers, last, repairs };
  }

  /** Stops Codex and its commands, which also makes it forget this turn, and deletes what it wrote. */
  async abandon() {
    this.conversation = undefined;
    if (!this.start) return;
    await this.deps.agent.stop();
    await this.deps.source.reset(this.start);
  }

  private describeAnswer({ text, questions }: Answer) {
    return {
      summary: splitTrailers(text).text.slice(0, MAX_MESSAGE_CHARS).toWellFormed(),
      questions,
      notes: this.notes,
    };
  }

  private async tidied(start: Tree, staged: Proposal): Promise<Proposal> {
    return { ...staged, ...(await this.deps.preCommit.run(start, staged.tree)) };
  }

  /** Codex compacts a long conversation by itself. If even that fails, the request runs in a fresh conversation. */
  private async firstAnswer(request: TurnRequest, options: ToolOptions): Promise<Answer> {
    const { agent, source, history, app, pipeline, sourcePackages, projectBrief } = this.deps;
    this.start = options.start;
    await agent.stopIfOutdated();
    await source.reset(options.start);
    await sourcePackages.link();
    const [images, pageContext, project] = await Promise.all([
      agent.provide([...request.attachments, ...request.earlierAttachments]),
      pipeline.view.then((view) => pageContextOf(this.deps, request, view)),
      projectBrief(),
    ]);
    const prompt = await buildPrompt(request, {
      files: history.filesAt(),
      appRoot: app.server.app?.root ?? "",
      images,
      pageContext,
      project,
      tests: options.validate ? (await pipeline.begin()).tests.earlier.map(({ title }) => title) : [],
      hasBrowser: this.deps.checking.pages.mayHaveBrowser,
    });
    return this.runPrompt(prompt, options).catch(async (error) => {
      const earlier = agent.conversation;
      if (!SPOILT.includes(error?.reason) || !earlier) throw error;
      await this.abandon();
      agent.remember(undefined);
      this.meter.tryAgain();
      this.notes.push(FRESH_CONVERSATION);
      // The earlier conversation is kept until the fresh one has succeeded and is stored.
      return this.runPrompt(prompt, options).finally(() => agent.remember(earlier));
    });
  }

  private runPrompt(prompt: Prompt, options: ToolOptions): Promise<Answer> {
    const { agent, signal, meter, asking, report, step } = this.deps;
    const listeners = { onProgress: report, onStep: step, onQuestion: asking.question.bind(asking) };
    return withTools(this.deps, options, signal, (tools) => agent.run({ prompt, signal, meter, tools, ...listeners }));
  }
}
