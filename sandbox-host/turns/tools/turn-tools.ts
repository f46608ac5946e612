import PQueue from "p-queue";
import type { ToolResult, Tools } from "../../codex/tools.ts";
import { browserTools } from "./browser-tools.ts";
import { askingTools, projectTools } from "./project-tools.ts";
import { setUpTools } from "./set-up-tools.ts";
import { testTools } from "./test-tools.ts";
import { ToolContext, type ToolDeps, type ToolOptions } from "./tool-context.ts";

type Tool<Input> = (input: Input, signal: AbortSignal) => Promise<ToolResult>;

/** Gives `work` the tools. When this returns, no tool is still running or has a tab open. */
export async function withTools<Result>(
  deps: ToolDeps,
  job: ToolOptions,
  stopped: AbortSignal,
  work: (tools: Tools) => Promise<Result>,
) {
  const over = new AbortController();
  const ended = AbortSignal.any([stopped, over.signal]);
  const context = new ToolContext(deps, job, ended);
  // Tools run one at a time, as the model may call several and they share one tab and app. Forms may overlap.
  const oneAtATime = new PQueue({ concurrency: 1 });
  const forms = new PQueue();
  const queued =
    <Input>(tool: Tool<Input>, queue = oneAtATime): Tool<Input> =>
    (input, dropped) =>
      queue.add(async () => {
        const signal = AbortSignal.any([ended, dropped]);
        signal.throwIfAborted();
        return tool(input, signal).finally(() => ended.aborted || deps.report({ status: "working", detail: null }));
      });
  const browser = browserTools(context);
  const project = projectTools(context);
  const asking = askingTools(context);
  try {
    return await work({
      look: queued(browser.look),
      click: queued(browser.click),
      type: queued(browser.type),
      press: queued(browser.press),
      go_to: queued(browser.go_to),
      add_test: queued(testTools(context).add_test),
      server_log: queued(project.server_log),
      diff: queued(project.diff),
      run_checks: queued(project.run_checks),
      add_package: queued(project.add_package),
      remove_package: queued(project.remove_package),
      generate_migration: queued(project.generate_migration),
      try_recipe: queued(setUpTools(context).try_recipe),
      ask_for_variable: queued(asking.ask_for_variable, forms),
      ask_for_host: queued(asking.ask_for_host, forms),
      ask_to_save: queued(asking.ask_to_save, forms),
    });
  } finally {
    over.abort();
    await Promise.all([oneAtATime.onIdle(), forms.onIdle()]);
    await deps.pipeline.closeCodexTab();
  }
}
