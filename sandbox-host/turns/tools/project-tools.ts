import type { Form } from "../../../worker/protocol/api/asks.ts";
import type { CheckRun } from "../../../worker/protocol/api/project-checks.ts";
import { describeLog } from "../../app/explain-failure.ts";
import { LaunchFailure } from "../../app/plan.ts";
import { ToolRefusal, type ToolResult, type Tools } from "../../codex/tools.ts";
import { generateMigration } from "../../project-tools/generate-migration.ts";
import type { PackageRequest } from "../../project-tools/packages/packages.ts";
import { describeRuns, FROM_THE_APP, shortened } from "./describe.ts";
import type { ToolContext } from "./tool-context.ts";

const DEFAULT_LOG_LINES = 80;
const RUN_ENDINGS: Partial<Record<CheckRun["status"], string>> = {
  passed: ": passed",
  failed: ": failed",
  failed_before: ": failed as before",
};

const listOf = (names: string[]) => new Intl.ListFormat("en-GB").format(names);

export function projectTools(
  context: ToolContext,
): Pick<Tools, "server_log" | "diff" | "run_checks" | "add_package" | "remove_package" | "generate_migration"> {
  const { history, checks, packages, trial, checking, report } = context.deps;

  async function changePackages(order: PackageRequest, signal: AbortSignal): Promise<ToolResult> {
    context.requireWriting();
    const [doing, done] = order.verb === "remove" ? ["Removing", "Removed"] : ["Adding", "Added"];
    report({ status: "running", detail: `${doing} ${listOf(order.names)}` });
    // Lock files are updated first, so that a package that Codex wrote into a manifest by hand is locked too.
    const { tree: staged } = await context.runPreCommit();
    const { tree, stale } = await packages.change(staged, order, signal).catch((error) => {
      throw error instanceof LaunchFailure
        ? new ToolRefusal(
            `Nothing was changed. ${error.message} ${error.output.length > 0 ? describeLog(error.output) : ""}`,
          )
        : error;
    });
    await context.adopt(tree);
    context.step(`${done} the ${order.names.length > 1 ? "packages" : "package"} ${listOf(order.names)}`);
    const locks = stale.map(({ path, why }) => `${path} could not be updated, as ${why}.`);
    return { text: [`${done}: ${order.names.join(", ")}.`, ...locks, context.describeServer(0)].join("\n") };
  }

  return {
    async server_log({ lines = DEFAULT_LOG_LINES }) {
      await context.runEdits();
      context.step("Read the server's log");
      return { text: context.describeServer(lines) };
    },
    async diff() {
      const text = await history.diff(await context.staged(), context.start);
      context.step("Read over its changes");
      return { text: shortened(text) || "Nothing has been changed." };
    },
    async run_checks({ only }, signal) {
      const { tree, isAltered } = await context.runPreCommit();
      await context.runEdits();
      const all = await checks.list(tree);
      const wanted = all.filter(
        ({ name }) => !only?.length || only.some((given) => name.toLowerCase().includes(given.toLowerCase())),
      );
      if (wanted.length === 0)
        throw new ToolRefusal(`The project's checks are: ${all.map(({ name }) => name).join(", ") || "none"}.`);
      const runs: CheckRun[] = [];
      for (const check of wanted) {
        const name = /^(Type check|Lint|Tests|Build)$/.test(check.name)
          ? `the ${check.name.toLowerCase()}`
          : check.name;
        report({ status: "running", detail: `Running ${name}` });
        const run = await checks.judge(tree, check, { signal });
        if (run.status !== "not_run") context.step(`Ran ${name}${RUN_ENDINGS[run.status]}`);
        runs.push(run);
      }
      const note = isAltered
        ? "Your files were formatted or the lock file updated first, so read a file again before you patch it.\n\n"
        : "";
      return { text: note + describeRuns(runs) };
    },
    async generate_migration({ name }, signal) {
      context.requireWriting();
      report({ status: "running", detail: "Writing a migration" });
      const staged = await context.staged();
      const made = await generateMigration(trial, staged, name, signal);
      if (!made)
        throw new ToolRefusal("No generator is known for this project. Write any migration yourself, like its others.");
      // The earlier migrations may have left a database file behind.
      const paths = (await history.changesTo(made.tree, staged)).map(({ path }) => path);
      const files = await history.filesAt(made.tree).read(paths);
      if (files.length > 0) await context.deps.source.apply(await history.filesAt(staged).with(files));
      context.step("Had a migration written");
      const written = `Written: ${files.map(({ path }) => path).join(", ") || "nothing"}. Read and complete it before you look at the app.`;
      return { text: checking.redact([written, FROM_THE_APP, shortened(made.output.join("\n"))].join("\n")) };
    },
    add_package: ({ dev, ...order }, signal) => changePackages({ verb: dev ? "addDev" : "add", ...order }, signal),
    remove_package: (order, signal) => changePackages({ verb: "remove", ...order }, signal),
  };
}

export function askingTools(context: ToolContext): Pick<Tools, "ask_for_variable" | "ask_for_host" | "ask_to_save"> {
  const { asking, pipeline, report } = context.deps;

  async function ask(reason: string, form: Form, what: string, signal: AbortSignal): Promise<ToolResult> {
    if (!context.tries) context.requireWriting();
    context.step(`Asked you ${what}`);
    report({ status: "working", detail: "Waiting for your answer" });
    const isGranted = await asking.form(reason, form, signal);
    if (isGranted === undefined)
      return {
        text: "There is no answer yet. The form stays in the chat. Finish without it, and say what is left to do.",
      };
    return {
      text: isGranted
        ? "Granted. The app restarts with it."
        : "The product manager declined. Go on without it, and say what will not work.",
    };
  }

  return {
    ask_for_variable: ({ name, reason }, signal) => ask(reason, { kind: "variable", name }, `for ${name}`, signal),
    ask_for_host: ({ host, reason }, signal) => ask(reason, { kind: "host", host }, `to allow ${host}`, signal),
    async ask_to_save({ reason }, signal) {
      // Only a running twin tells whether saving is safe.
      await (await pipeline.begin()).hasCopied;
      await context.twin.ready(signal);
      if (context.maySave) return { text: "Your clicks may save already." };
      return ask(reason, { kind: "saving" }, "whether it may save", signal);
    },
  };
}
