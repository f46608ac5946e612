import { posix } from "node:path";
import { shorten } from "../../worker/protocol/common/shorten.ts";
import type { Task, TurnOutcome, TurnRequest } from "../../worker/protocol/host/turns.ts";
import type { ToolSandbox } from "../app/tool-sandbox.ts";
import { browserIn } from "../check/browser/browser-job.ts";
import type { CheckContext } from "../check/check.ts";
import { askToMendSpecs } from "../codex/instructions.ts";
import type { StagingRepo } from "../import-export/staging-repo.ts";
import { runSpec } from "../project-tools/playwright/run-spec.ts";
import { writeSpec } from "../project-tools/playwright/write-spec.ts";
import { playwrightConfigIn } from "../source/file-roles.ts";
import type { Tree } from "../source/files.ts";
import type { History } from "../source/history.ts";
import { TurnFailure } from "../turn-failure.ts";
import type { ChangePipeline, Report, Validate } from "./change-pipeline.ts";
import type { CodexWork } from "./codex-work.ts";
import type { PreCommit } from "./pre-commit.ts";
import { refuseProtectedChanges } from "./protected-paths.ts";

const MAX_MENDS = 2;

type Deps = {
  history: History;
  incoming: StagingRepo;
  checking: CheckContext;
  trial: ToolSandbox;
  browserPath: string | undefined;
  pipeline: ChangePipeline;
  preCommit: PreCommit;
  codex: CodexWork;
  report: Report;
  signal: AbortSignal;
};

const refused = (why: string): TurnOutcome => ({ kind: "refused", why: `No spec was added, as ${why}` });

/** Adds a change's acceptance tests to the project as a spec, but only once its own Playwright has passed that. */
export async function specsTurn(deps: Deps, request: TurnRequest, { title, tests }: Extract<Task, { type: "specs" }>) {
  const { history, checking, trial, browserPath, pipeline, preCommit, codex, report, signal } = deps;
  const { isolation } = deps.incoming.git;
  const files = history.filesAt();
  const config = playwrightConfigIn(await files.paths());
  if (!config) return refused("the project has no Playwright config. Download the tests under Export instead.");
  if (!browserPath) return refused("this host has no browser to run it.");
  const check = await pipeline.begin();
  const spec = await writeSpec(files, config, title, tests);
  const validate: Validate = (changes) => refuseProtectedChanges(changes, request.guidance.protected_paths);

  async function run(tree: Tree) {
    report({ status: "running", detail: "Running the project's Playwright" });
    await check.reset(pipeline.base);
    const twin = await checking.twin.ready(signal);
    if (!twin) return { obstacle: "the app is not running." };
    if (!twin.mayBeWrittenTo) return { obstacle: "it could save to outside systems that the app can reach." };
    checking.twin.hasSaved = true;
    const browser = browserIn(isolation, browserPath ?? "");
    const which = { config: config ?? "", spec: spec.path, count: tests.length };
    const { passed, output } = await runSpec({ trial, isolation, browser, twin, signal }, history.filesAt(tree), which);
    return { passed, output: checking.redact(output) };
  }

  let tree = await preCommit.format(pipeline.base, await files.with([spec]));
  let ran = await run(tree);
  let mends = 0;
  const hasCodex = () =>
    codex.meter.grant().then(
      () => true,
      (error) => (error instanceof TurnFailure ? false : Promise.reject(error)),
    );
  for (; ran.passed === false && mends < MAX_MENDS && (await hasCodex()); mends++) {
    const { last } = await codex.change({ ...request, text: askToMendSpecs(spec.path, ran.output) }, tree, validate);
    await pipeline.rollBack();
    // The twin runs the version, so a change to the app itself would go untried.
    const folder = posix.dirname(spec.path);
    if (last.tree === tree || last.files.some((path) => !path.startsWith(`${folder}/`) && path !== spec.path)) break;
    tree = last.tree;
    ran = await run(tree);
  }
  if (ran.obstacle !== undefined) return refused(ran.obstacle);
  if (!ran.passed) {
    const error = /^\s*(\w*Error: .*)/m.exec(ran.output)?.[1] ?? ran.output;
    return refused(
      `it did not pass in the project's Playwright: “${shorten(error, 300)}” You can still download the tests under Export.`,
    );
  }

  const attempt = await pipeline.attempt({ tree }, validate);
  const count = tests.length === 1 ? "The test passes" : `All ${tests.length} tests pass`;
  const verdict = { status: "passed" as const, summary: `${count} in the project's Playwright.`, pages: [] };
  const { finding } = attempt;
  return pipeline.conclude(finding?.faults.length === 0 ? { ...attempt, finding: { ...finding, verdict } } : attempt, {
    madeBy: mends > 0 ? "codex" : "specs",
    title: shorten(`Add Playwright specs for: ${title}`),
    summary: `Added the acceptance tests as Playwright specs, in ${spec.path}.`,
  });
}
