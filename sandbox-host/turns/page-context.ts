import type { TurnRequest } from "../../worker/protocol/host/turns.ts";
import type { Step } from "../../worker/protocol/page/views.ts";
import type { App } from "../app/app.ts";
import type { CheckContext } from "../check/check.ts";
import type { View } from "../check/views.ts";
import { describeStep } from "../check/wording.ts";
import type { PageContext } from "../codex/instructions.ts";
import type { History } from "../source/history.ts";
import { followElement, linesThatUse } from "./elements.ts";

const LOG_LINES = 30;
const MAX_TYPED_CHARS = 80;
const MAX_RECENT_TOLD = 12;

type Deps = {
  history: Pick<History, "head" | "filesAt">;
  app: Pick<App, "server">;
  checking: CheckContext;
  signal: AbortSignal;
};

/** Describes what the user sees as their request runs: the elements that they pointed at, and the page's errors. */
export async function pageContextOf(
  { history, app, checking, signal }: Deps,
  request: TurnRequest,
  { recent = [] }: View,
): Promise<PageContext> {
  const { pages, preview, visitors, redact } = checking;
  const files = history.filesAt();
  const testUsers = await visitors.refresh();
  const inWords = (step: Step) => {
    const typed = step.action === "fill" && step.value ? ` (“${redact(step.value).slice(0, MAX_TYPED_CHARS)}”)` : "";
    return redact(describeStep(step)) + typed;
  };
  const selected = await Promise.all(
    request.elements.map(async (picked) => ({
      ...(await followElement(history, request.askedAt, picked)),
      text: redact(picked.text),
      uses: await linesThatUse(files, picked),
    })),
  );

  // An earlier version's stack lines cannot be looked up in this version's scripts.
  const areEarlier = (request.askedAt ?? history.head) !== history.head;
  const errors = await Promise.all(
    preview.views.errorsIn(request).map(async ({ text, path, after }) => {
      const stack = areEarlier ? text : await pages.withSourceLines(app.server.app, files, text, signal);
      // The preview's origin is removed, because it is a secret too.
      return {
        page: redact(path),
        stack: redact(stack.replace(/https?:\/\/[^/\s]+(?=\/\S*:\d+:\d+|\/\S* was answered)/g, "")),
        after: after.map(inWords),
      };
    }),
  );
  const { state, logs } = app.server;
  const needsLog = state.error !== null || errors.some(({ stack }) => /answered .*\b5\d\d$/.test(stack));
  const server = needsLog ? redact([state.error ?? "", ...logs.lines.slice(-LOG_LINES)].join("\n").trim()) : undefined;
  const evidence = request.evidence && redact(request.evidence);
  return {
    selected,
    errors,
    areEarlier,
    server,
    testUsers,
    evidence,
    steps: recent.slice(-MAX_RECENT_TOLD).map(inWords),
  };
}
