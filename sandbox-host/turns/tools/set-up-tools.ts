import type { SignInSteps, Step } from "../../../worker/protocol/page/views.ts";
import { type ToolInput, ToolRefusal, type Tools } from "../../codex/tools.ts";
import type { SetUpAttempts } from "../set-up-attempts.ts";
import { describeSnapshot } from "./describe.ts";
import type { ToolContext } from "./tool-context.ts";

const LOG_LINES = 80;
const SHOWN = { sound: "a page", flawed: "a page with errors", none: "no working page" };

type Account = NonNullable<ToolInput<"try_recipe">["sign_in"]>;

function signInStepsOf({ path, fields, password_field, button }: Account): SignInSteps {
  const step = (action: Step["action"], tag: string, label: string, value = ""): Step => ({
    action,
    value,
    path,
    overwrote: [],
    target: { tag, label, key: label, classes: "", position: "", source: "", others: [] },
  });
  const fills = Object.entries(fields).map(([label, value]) => step("fill", "input", label, value));
  return { path, lead: [], steps: [...fills, step("click", "button", button)], password: fields[password_field] ?? "" };
}

export function setUpTools(context: ToolContext): Pick<Tools, "try_recipe"> {
  const { pipeline, checking, report } = context.deps;

  async function addTestUser(tries: SetUpAttempts, account: Account, signal: AbortSignal): Promise<string> {
    const steps = signInStepsOf(account);
    await pipeline.closeCodexTab();
    const signedIn = await checking.visitors.trySignIn(steps, signal);
    if (!signedIn || !tries.best)
      return "The sign-in did not get past the form. The log may say why. Else take the same steps with type and click, and look at the page.";
    tries.best = { ...tries.best, test_user: { ...signedIn, steps, name: account.name } };
    context.step(`Signed in as ${account.name}`);
    return `The sign-in works, and leads to ${signedIn.path}. It is saved with this set-up.`;
  }

  return {
    async try_recipe({ sign_in, ...proposal }, signal) {
      const { tries } = context;
      if (!tries) throw new ToolRefusal("That works only when the product manager has chosen “Set it up for me”.");
      await pipeline.closeCodexTab();
      await pipeline.tryOut(context.start);
      report({ status: "running", detail: `Trying set-up ${tries.count + 1}` });
      const { snapshot, showing, isBest } = await tries.attempt(proposal, async () => {
        await checking.twin.ready(signal);
        checking.prefetcher.forget();
        return (await context.tab()).look(await context.tabOptions(false), { path: "/" });
      });
      context.step(`Tried set-up ${tries.count}: ${SHOWN[showing]} showed`);
      const parts =
        checking.twin.server.state.parts?.map(({ name, status, detail }) => `${name}: ${detail ?? status}`) ?? [];
      const fate = isBest ? "This try is saved, unless a later one does as well" : "This try is not saved";
      const signInNote = isBest && sign_in ? [await addTestUser(tries, sign_in, signal)] : [];
      const page = snapshot ? [describeSnapshot(snapshot, context.whyHeld)] : [];
      const lines = [
        `It shows ${SHOWN[showing]}. ${fate}. Tries left: ${tries.left}.`,
        ...signInNote,
        ...parts,
        ...page,
        context.describeServer(LOG_LINES),
      ];
      return { text: lines.join("\n") };
    },
  };
}
