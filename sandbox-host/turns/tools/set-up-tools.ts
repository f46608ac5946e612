import { ToolRefusal, type Tools } from "../../codex/tools.ts";
import { describeSnapshot } from "./describe.ts";
import type { ToolContext } from "./tool-context.ts";

const LOG_LINES = 80;

export function setUpTools(context: ToolContext): Pick<Tools, "try_recipe"> {
  const { pipeline, checking, report } = context.deps;
  return {
    async try_recipe(proposal, signal) {
      const { tries } = context;
      if (!tries) throw new ToolRefusal("That works only when the product manager has chosen “Set it up for me”.");
      await pipeline.closeCodexTab();
      await pipeline.tryOut(context.start);
      report({ status: "running", detail: `Trying set-up ${tries.count + 1}` });
      const { snapshot, isShown } = await tries.attempt(proposal, async () => {
        await checking.twin.ready(signal);
        checking.prefetcher.forget();
        return (await context.tab()).look(await context.tabOptions(false), { path: "/" });
      });
      context.step(`Tried set-up ${tries.count}: ${isShown ? "a page showed" : "no page showed"}`);
      const parts =
        checking.twin.server.state.parts?.map(({ name, status, detail }) => `${name}: ${detail ?? status}`) ?? [];
      const verdict = isShown
        ? "A page shows, so this is saved unless a later try shows one too."
        : "No sound page shows.";
      const page = snapshot ? [describeSnapshot(snapshot, context.whyHeld)] : [];
      const lines = [`${verdict} Tries left: ${tries.left}.`, ...parts, ...page, context.describeServer(LOG_LINES)];
      return { text: lines.join("\n") };
    },
  };
}
