import { randomBytes } from "node:crypto";
import { type AdoptedSetUp, MAX_SET_UP_TRIES } from "../../worker/protocol/host/set-up.ts";
import type { Twin } from "../app/twin.ts";
import { WHY_NOT } from "../check/browser/reach.ts";
import type { PageSnapshot } from "../check/codex-tab.ts";
import { type ToolInput, ToolRefusal } from "../codex/tools.ts";

/** Only migrate and seed steps are kept away from an outside database, so other commands must not match this. */
const TOUCHES_DATA = /migrat|\bseed|db[: ](push|reset|drop)/i;

type Proposal = Omit<ToolInput<"try_recipe">, "sign_in">;

const showsPage = ({ whyNot, problems }: PageSnapshot) =>
  [undefined, WHY_NOT.signIn, WHY_NOT.elsewhere].includes(whyNot) &&
  problems.every(({ kind }) => kind === "logged_error");

/** Runs the recipes that Codex tries in one turn. Each starts in the twin from the copied data, and none is saved here. */
export class SetUpAttempts {
  /** This is the last set-up with which a page showed. */
  best: AdoptedSetUp | undefined;
  count = 0;
  private readonly twin: Twin;

  constructor(twin: Twin) {
    this.twin = twin;
  }

  get left() {
    return MAX_SET_UP_TRIES - this.count;
  }

  /** `look` opens the app once it has started, or has failed to. */
  async attempt({ random_variables, ...proposal }: Proposal, look: () => Promise<PageSnapshot | undefined>) {
    if (this.left === 0) throw new ToolRefusal("There is no try left. Say what is needed, and from whom.");
    const { install_command, build_command, start_command, recipe } = proposal;
    const unguarded = [
      ...(recipe?.processes ?? []),
      ...(recipe?.setup.filter(({ kind }) => kind === "generate") ?? []),
    ];
    const commands = [install_command, build_command, start_command, ...unguarded.map(({ command }) => command)];
    if (commands.some((command) => TOUCHES_DATA.test(command ?? "")))
      throw new ToolRefusal("Migrations and seeds belong in set-up steps of the kinds migrate and seed.");
    const random = random_variables.map(({ name, bytes, encoding }) => [name, randomBytes(bytes).toString(encoding)]);
    const tried = { ...proposal, variables: { ...proposal.variables, ...Object.fromEntries(random) } };
    this.count++;
    await this.twin.restart({ setUp: tried });
    const snapshot = await look();
    const isShown = snapshot !== undefined && showsPage(snapshot);
    if (isShown) this.best = tried;
    return { snapshot, isShown };
  }

  async end() {
    await this.twin.stop();
    this.twin.app.tried = undefined;
  }
}
