import { basename } from "node:path";
import type { AppliedRule } from "../../../worker/protocol/api/elements.ts";
import { isForBareTags, type Rule, type SimpleSelectors, soleSelector } from "./css.ts";
import type { LocatedElement } from "./locate.ts";
import type { Project } from "./project.ts";
import { conflictsIn, isImportant, type StyleSetting } from "./properties.ts";

/** Vue adds this to the selectors of a scoped style. */
const SCOPE = /\[data-v-\w+\]/;

/**
 * Tells whether anything but one element could be given this class or id, on another page or later on this one. Code
 * can hand a name on in any way, so every mention counts, and so does a piece that could be joined into it.
 */
async function isNamedElsewhere(project: Project, name: string): Promise<boolean> {
  const joints = [...name.matchAll(/[-_]+/g)];
  const heads = joints.map(({ index, 0: joint }) => name.slice(0, index + joint.length));
  const tails = joints.map(({ index }) => name.slice(index));
  const forms = [name, ...heads, ...tails].filter((form) => /[^-_]/.test(form));
  // After a lone dot or hash the name is a selector or a link, which puts it on no element.
  const mention = new RegExp(`(?<![\\w-]|(?<!\\w)[.#])(?:${forms.map(RegExp.escape).join("|")})(?![\\w-])`, "g");
  const files = await project.read(await project.pathsContaining(...forms));
  return files.flatMap(({ content }) => content.match(mention) ?? []).length > 1;
}

type Context = { rules: Rule[]; applied: readonly AppliedRule[]; written: SimpleSelectors; copies: number };

/** Finds the one simple rule in which a setting is sure to show. It is shared unless the page says otherwise. */
export async function findRule(
  project: Project,
  located: LocatedElement,
  setting: StyleSetting,
  { rules, applied, written, copies }: Context,
): Promise<{ rule: Rule; isShared: boolean } | undefined> {
  const sets = ({ declarations }: Rule | AppliedRule) => conflictsIn(declarations, setting).length > 0;
  const canWin = (rule: AppliedRule) =>
    rule.when !== "other_state" && (!isForBareTags(rule) || isImportant(rule, setting));
  const setters = applied.filter((rule) => sets(rule) && canWin(rule));
  if (setters.length > 1) return undefined;
  const shared: Rule[] = [];
  for (const { selector, matches = Infinity } of setters.length > 0 ? setters : applied) {
    const simple = selector.replace(SCOPE, "");
    const [rule, ...others] = rules.filter(
      (each) => soleSelector(each) === simple && each.within.length === 0 && sets(each) === setters.length > 0,
    );
    if (!rule || others.length > 0 || !written.has(simple)) continue;
    const { path } = rule.file;
    if (path !== located.file.path && (await project.pathsContaining(basename(path))).length === 0) continue;
    if (matches <= copies && !(await isNamedElsewhere(project, simple.slice(1)))) return { rule, isShared: false };
    shared.push(rule);
  }
  return shared[0] && shared.length === 1 ? { rule: shared[0], isShared: true } : undefined;
}
