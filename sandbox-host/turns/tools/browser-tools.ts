import { isSameName, SIGNED_OUT } from "../../../worker/protocol/api/apps.ts";
import { PagePath, type Step } from "../../../worker/protocol/page/views.ts";
import { actsOnGet } from "../../check/browser/reach.ts";
import type { Circumstances, Sight } from "../../check/explorer.ts";
import { nameOfPage, routesAmong } from "../../check/routes.ts";
import { capitalised, describeStep } from "../../check/wording.ts";
import { ToolRefusal, type ToolResult, type Tools } from "../../codex/tools.ts";
import { describeSight } from "./describe.ts";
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

/** Returns, for example, "the basket page" for /basket. */
function pageInWords(path: string): string {
  const name = nameOfPage(path, routesAmong([])(path));
  const last = /([a-z][a-z_-]*)(\.html?)?\/?$/i.exec(name)?.[1];
  return name.startsWith("/") && last ? `the ${last.replace(/[-_]/g, " ")} page` : name;
}

export function browserTools(context: ToolContext): Pick<Tools, "look" | "click" | "type" | "press" | "go_to"> {
  async function toResult(sight: Sight | undefined, lead = ""): Promise<ToolResult> {
    if (!sight) throw new ToolRefusal(context.describeServer(40));
    const problems = await Promise.all(
      sight.problems.map(async (problem) => ({ ...problem, message: await context.withSourceLines(problem.message) })),
    );
    return { text: lead + describeSight({ ...sight, problems }, context.whyHeld), jpeg: sight.jpeg };
  }

  async function take(now: Circumstances, action: Step["action"], element: string | undefined, value?: string) {
    const { step, sight } = await (await context.explorer()).take(now, action, element, value);
    if (!step)
      return toResult(sight, "Nothing was done: that element is not on the page, or is covered or disabled.\n\n");
    context.step(action === "open" ? `Opened ${pageInWords(sight?.path ?? "/")}` : capitalised(describeStep(step)));
    return toResult(sight);
  }

  return {
    async look({ path, width, as: asked, picture }) {
      const now = await context.circumstances(picture);
      const users = [...context.deps.checking.visitors.names, SIGNED_OUT];
      const as = asked === undefined ? undefined : users.find((name) => isSameName(name, asked));
      if (asked !== undefined && !as) throw new ToolRefusal(`You can look as: ${users.join(", ")}.`);
      const sight = await (await context.explorer()).look(now, {
        path: path && pathIn(path, context.maySave),
        width,
        as,
      });
      if (sight) context.step(`${path ? "Opened" : "Looked at"} ${pageInWords(sight.path)}${as ? ` as ${as}` : ""}`);
      return toResult(sight);
    },
    click: async ({ element, picture }) => take(await context.circumstances(picture), "click", element),
    type: async ({ element, text, picture }) => take(await context.circumstances(picture), "fill", element, text),
    press: async ({ key, element, picture }) => take(await context.circumstances(picture), "press", element, key),
    async go_to({ path, picture }) {
      const now = await context.circumstances(picture);
      return take(now, "open", undefined, pathIn(path, context.maySave));
    },
  };
}
