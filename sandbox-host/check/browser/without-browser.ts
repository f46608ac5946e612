import { type DefaultTreeAdapterTypes as Html, parse } from "parse5";
import { type Answer, fetchFromApp, type Visit } from "./app-client.ts";
import { distinct } from "./compare.ts";
import { pathsToFollow, WHY_NOT, wasSentToSignIn, whyRefused } from "./reach.ts";
import { notReached, ownUrl, type PageReport, type Problem, problem } from "./report.ts";
import { explainFailure, NO_ANSWER } from "./server-errors.ts";

const MAX_REDIRECTS = 10;
const MAX_MODULES = 100;
/** The parser's time grows with the square of the nesting, and it runs on the host's only thread. */
const MAX_TAGS = 5_000;

const COMPILED = /\.(m?[jt]sx?|vue|svelte|css|s[ac]ss|less)$/;
/** Vite would compile these for the browser if asked, and fail for reasons that are no fault of the app. */
const NOT_FOR_THE_BROWSER = /\.(config|server)\.\w+$|(^|\/)(_[^/]*\.s[ac]ss$|\.?server\/)/;

function elementsOf(html: string) {
  const elements: Html.Element[] = [];
  const queue: Html.ChildNode[] = [...parse(html.split("<", MAX_TAGS).join("<")).childNodes];
  for (const node of queue) {
    if (!("tagName" in node)) continue;
    elements.push(node);
    queue.push(...node.childNodes);
  }
  return elements.map(({ tagName, attrs }) => ({
    tagName,
    attributes: new Map(attrs.map(({ name, value }) => [name, value])),
  }));
}

async function compileErrors(visit: Visit, page: URL, scripts: string[], changedFiles: string[]): Promise<Problem[]> {
  const base = scripts.find((script) => script.endsWith("/@vite/client"))?.replace(/@vite\/client$/, "");
  if (base === undefined) return [];
  const changed = changedFiles
    .filter((file) => COMPILED.test(file) && !NOT_FOR_THE_BROWSER.test(file))
    .map((file) => base + file.split("/").map(encodeURIComponent).join("/"));
  const problems: Problem[] = [];
  for (const address of [...new Set([...scripts, ...changed])].slice(0, MAX_MODULES)) {
    const url = ownUrl(address, page.href);
    const answer = url && (await fetchFromApp(visit, url, { accept: "*/*" }));
    if (url && answer?.status === 500) problems.push(explainFailure("GET", url, answer));
  }
  return problems;
}

async function readPage(visit: Visit, url: URL, answer: Answer, changedFiles: string[]) {
  if (answer.status >= 500) return { problems: [explainFailure("GET", url, answer)], links: [] };
  const elements = elementsOf(answer.body);
  const scripts = elements
    .filter(({ tagName, attributes }) => tagName === "script" && attributes.get("type") === "module")
    .flatMap(({ attributes }) => attributes.get("src") ?? []);
  const links = elements
    .filter(({ tagName, attributes }) => tagName === "a" && !attributes.has("download"))
    .map(({ attributes }) => attributes.get("href") ?? "");
  return {
    problems: distinct(await compileErrors(visit, url, scripts, changedFiles)),
    links: pathsToFollow(links, url),
  };
}

/** What the server alone can tell: nothing runs, so exceptions and blank pages go unseen. */
export async function fetchPage(visit: Visit, path: string, asked: URL, changedFiles: string[]): Promise<PageReport> {
  const broken = (fault: Problem) => ({ path, reached: true, problems: [fault], links: [] });
  let url: URL | undefined = asked;
  try {
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const answer = await fetchFromApp(visit, url, { accept: "text/html,*/*" });
      if (answer.status < 300 || answer.status >= 400 || !answer.location) {
        const whyNot = wasSentToSignIn(asked, url) ? WHY_NOT.signIn : whyRefused(answer.status);
        if (whyNot) return notReached(path, whyNot);
        return { path, reached: true, ...(await readPage(visit, url, answer, changedFiles)) };
      }
      url = ownUrl(answer.location, url.href);
      if (!url) return notReached(path, WHY_NOT.elsewhere);
    }
    return broken(problem("server_error", `${asked.pathname} redirects without end.`));
  } catch {
    visit.signal.throwIfAborted();
    return broken(NO_ANSWER);
  }
}
