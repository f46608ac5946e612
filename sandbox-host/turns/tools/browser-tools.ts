import { PagePath, type Step } from "../../../worker/protocol/page/views.ts";
import { actsOnGet } from "../../check/browser/reach.ts";
import type { PageSnapshot, TabOptions } from "../../check/codex-tab.ts";
import { pageInWords } from "../../check/routes.ts";
import { capitalised, describeStep } from "../../check/wording.ts";
import { ToolRefusal, type ToolResult, type Tools } from "../../codex/tools.ts";
import { describeSnapshot } from "./describe.ts";
import type { ToolContext } from "./tool-context.ts";

/** Parses a path as the model may write it: with no leading slash, with spaces, or as a whole URL. */
function pathIn(typed: string, maySave: boolean): string {
  const url = URL.parse(typed.trim(), "http://localhost/");
  const path =
    url?.hostname === "localhost" ? PagePath.safeParse(url.pathname + url.search + url.hash).data : undefined;
  if (!path) throw new ToolRefusal("Only this app's own pages can be opened. Give a path such as /basket.");
  if (!maySave && actsOnGet(path))
    throw new ToolRefusal("Opening that could change something in an outside system, so it is held back.");
  return path;
}

export function browserTools(context: ToolContext): Pick<Tools, "look" | "click" | "type" | "press" | "go_to"> {
  async function toResult(snapshot: PageSnapshot | undefined, lead = ""): Promise<ToolResult> {
    if (!snapshot) throw new ToolRefusal(context.describeServer(40));
    context.deps.showScreen(snapshot.screen);
    const problems = await Promise.all(
      snapshot.problems.map(async (problem) => ({
        ...problem,
        message: await context.withSourceLines(problem.message),
      })),
    );
    return { text: lead + describeSnapshot({ ...snapshot, problems }, context.whyHeld), jpeg: snapshot.jpeg };
  }

  async function take(now: TabOptions, action: Step["action"], element: string | undefined, value?: string) {
    const { step, snapshot } = await (await context.tab()).take(now, action, element, value);
    if (!step)
      return toResult(snapshot, "Nothing was done: that element is not on the page, or is covered or disabled.\n\n");
    context.step(action === "open" ? `Opened ${pageInWords(snapshot?.path ?? "/")}` : capitalised(describeStep(step)));
    return toResult(snapshot);
  }

  return {
    async look({ path, width, as: asked, picture }) {
      const now = await context.tabOptions(picture);
      const as = asked === undefined ? undefined : context.userNamed(asked);
      const snapshot = await (await context.tab()).look(now, {
        path: path && pathIn(path, context.maySave),
        width,
        as,
      });
      if (snapshot)
        context.step(`${path ? "Opened" : "Looked at"} ${pageInWords(snapshot.path)}${as ? ` as ${as}` : ""}`);
      return toResult(snapshot);
    },
    click: async ({ element, picture }) => take(await context.tabOptions(picture), "click", element),
    type: async ({ element, text, picture }) => take(await context.tabOptions(picture), "fill", element, text),
    press: async ({ key, element, picture }) => take(await context.tabOptions(picture), "press", element, key),
    async go_to({ path, picture }) {
      const now = await context.tabOptions(picture);
      return take(now, "open", undefined, pathIn(path, context.maySave));
    },
  };
}
