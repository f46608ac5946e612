import type { Response } from "playwright-core";
import { withTimeout } from "../../sandbox/waiting.ts";
import { fetchFromApp, type Visit } from "./app-client.ts";
import { distinct } from "./compare.ts";
import type { PageActivity } from "./page-activity.ts";
import type { PageReport } from "./report.ts";
import { MAX_PROBLEMS, type Problem, problem } from "./report.ts";
import { explainFailure } from "./server-errors.ts";
import type { Ending } from "./settle.ts";

const STACK_FRAMES = 4;

/** How fetch, import(), axios and Firebase say that a host could not be reached. */
const NETWORK_FAILURE = /Failed to fetch|Network ?Error|network[- ]request[- ]failed|Failed to load|client is offline/i;

/** A page fails in these ways when a script that defines a global has not loaded. */
const MISSING_GLOBAL =
  /^(ReferenceError: [\w$]+ is not defined|TypeError: window\.[\w$]+ is not a (function|constructor))/;

const BLANK = "The page is blank.";

const ENDINGS = {
  frozen: "The page stopped responding, as in an endless loop.",
  crashed: "The page crashed its browser tab.",
  "never loaded": "The page never finished loading.",
  "server hangs": "The server stopped responding, as in an endless loop.",
  unreadable: undefined,
  "no document": "The page could not be loaded.",
};

function withTopFrames(kind: Problem["kind"], text: string): Problem {
  const lines = text.split("\n");
  const firstFrame = lines.findIndex((line) => /^\s+at /.test(line));
  return problem(kind, (firstFrame < 0 ? lines : lines.slice(0, firstFrame + STACK_FRAMES)).join("\n"));
}

export const isEndless = ({ message }: Problem) => message === ENDINGS.frozen || message === ENDINGS["server hangs"];

async function failure(visit: Visit, response: Response): Promise<Problem> {
  const request = response.request();
  const url = new URL(response.url());
  const bare = { status: response.status(), type: response.headers()["content-type"] ?? "", body: "" };
  // Chromium drops the body of a script that failed. Any other request may have effects, so it is not repeated.
  const reading = /^(script|stylesheet)$/.test(request.resourceType())
    ? fetchFromApp(visit, url, { accept: "*/*" }).then(({ body }) => body)
    : withTimeout(visit.timeouts.dataMs, response.text(), visit.signal);
  return explainFailure(request.method(), url, { ...bare, body: await reading.catch(() => "") });
}

/** Causes come before their effects. */
export async function problemsOf({ load }: PageActivity, ending: Ending, visit: Visit): Promise<Problem[]> {
  const view = typeof ending === "string" ? undefined : ending;
  const byAddress = new Map(load.failed.map((response) => [response.url().split("?")[0], response]));
  const responses = [...byAddress.values()].slice(0, MAX_PROBLEMS);
  const failures = await Promise.all(responses.map((response) => failure(visit, response)));
  const compileErrors = failures.filter(({ kind }) => kind === "compile_error");
  if (compileErrors.length === 0 && view?.compileError) compileErrors.push(problem("compile_error", view.compileError));

  const isExplained = (text: string) =>
    (load.lacksOtherHosts || compileErrors.length > 0) && NETWORK_FAILURE.test(text.split("\n", 1).join());
  const exceptions = [...load.exceptions, view?.routerError ?? ""].filter((text) => text && !isExplained(text));
  const thrown = exceptions.map((text) => withTopFrames("exception", text));
  const isNews = (text: string) =>
    !isExplained(text) && !exceptions.some((other) => other.includes(text.split("\n", 1).join()));
  const logged = load.logged.filter(isNews).map((text) => withTopFrames("logged_error", text));

  const blank = typeof ending === "string" ? ENDINGS[ending] : ending.isBlank && BLANK;
  return distinct([...compileErrors, ...failures, ...thrown, ...logged])
    .slice(0, blank ? MAX_PROBLEMS - 1 : MAX_PROBLEMS)
    .concat(blank ? [problem("blank_page", blank)] : []);
}

/** Marks a page as not checked if a script from an unreachable host would explain its problems, and drops those. */
export function excuseMissingScripts(report: PageReport, { load }: PageActivity): PageReport {
  const [host] = load.missingScriptHosts;
  const isMissingGlobal = ({ message }: Problem) => MISSING_GLOBAL.test(message);
  const isBlank = ({ message }: Problem) => message === BLANK;
  const symptom = report.problems.find(isMissingGlobal) ?? (report.problems.every(isBlank) && report.problems[0]);
  if (!host || !symptom) return report;
  const quoted = symptom.message.split("\n", 1).join().replace(/\.$/, "");
  return {
    ...report,
    reached: false,
    lacksScript: true,
    whyNot: `it loads a script from ${host}, which the check cannot reach, and that may be why it failed (“${quoted}”)`,
    problems: report.problems.filter((each) => !isMissingGlobal(each) && !isBlank(each)),
  };
}
