import { randomBytes } from "node:crypto";
import { type AdoptedSetUp, MAX_SET_UP_TRIES } from "../../worker/protocol/host/set-up.ts";
import type { Twin } from "../app/twin.ts";
import { WHY_NOT } from "../check/browser/reach.ts";
import type { PageSnapshot } from "../check/codex-tab.ts";
import { type ToolInput, ToolRefusal } from "../codex/tools.ts";

/** Only migrate and seed steps are kept away from an outside database, so other commands must not match this. */
const TOUCHES_DATA = /migrat|\bseed|db[: ](push|reset|drop)/i;

type Proposal = Omit<ToolInput<"try_recipe">, "sign_in">;

/** A page that throws is still more than the user had, and its errors are for an ordinary request to fix. */
export type Showing = "sound" | "flawed" | "none";

function showingOf({ whyNot, lacksScript, problems }: PageSnapshot): Showing {
  const kinds = problems.map(({ kind }) => kind).filter((kind) => kind !== "logged_error");
  const isReached = lacksScript || [undefined, WHY_NOT.signIn, WHY_NOT.elsewhere].includes(whyNot);
  if (!isReached || kinds.some((kind) => kind !== "exception")) return "none";
  return kinds.length === 0 ? "sound" : "flawed";
}

/** Runs the recipes that Codex tries in one turn. Each starts in the twin from the copied data, and none is saved here. */
export class SetUpAttempts {
  /** This is the last set-up with which a sound page showed, or else any page. */
  best: AdoptedSetUp | undefined;
  bestShowing: Showing = "none";
  count = 0;
  private readonly twin: Twin;

  private readonly root: string | undefined;

  /** `root` is the folder of the page's process before any try. */
  constructor(twin: Twin, root: string | undefined) {
    this.twin = twin;
    this.root = root;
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
    // Left to detection, a start command would run in the top folder.
    const folder = start_command ? { root: this.root } : {};
    const tried = { ...folder, ...proposal, variables: { ...proposal.variables, ...Object.fromEntries(random) } };
    this.twin.server.logs.add(`Try ${++this.count} begins here.`);
    await this.twin.restart({ setUp: tried });
    const snapshot = await look();
    const showing = snapshot ? showingOf(snapshot) : "none";
    const isBest = showing === "sound" || (showing === "flawed" && this.bestShowing !== "sound");
    if (isBest) {
      this.best = tried;
      this.bestShowing = showing;
    }
    return { snapshot, showing, isBest };
  }

  async end() {
    await this.twin.stop();
    this.twin.app.tried = undefined;
  }
}
