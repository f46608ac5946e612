import { readElements } from "../../../sandbox-host/rule-edits/in-place/elements.ts";
import { planInPlace } from "../../../sandbox-host/rule-edits/in-place/plan.ts";

export type Texts = Record<string, string>;

export const projectOf = (texts: Texts) => ({
  paths: async () => Object.keys(texts),
  read: async (paths: string[]) =>
    paths.filter((path) => path in texts).map((path) => ({ path, content: texts[path] })),
  textOf: async (path: string) => texts[path],
  pathsMatching: async (pattern: string) => Object.keys(texts).filter((path) => new RegExp(pattern).test(texts[path])),
  pathsContaining: async (...words: string[]) =>
    Object.keys(texts).filter((path) => words.some((word) => texts[path].toLowerCase().includes(word.toLowerCase()))),
});

export function locationOf(path: string, content: string, offset: number) {
  const lines = content.slice(0, offset).replace("\ufeff", "").split("\n");
  return `${path}:${lines.length}:${lines.at(-1).length + 1}`;
}

/** The project without its ☞ signs, and the elements that those stand before, as a page that shows each once would. */
export async function pointAt(marked: Texts, text: string) {
  const texts = Object.fromEntries(Object.entries(marked).map(([path, each]) => [path, each.replaceAll("☞", "")]));
  const elements = [];
  for (const [path, content] of Object.entries(texts)) {
    for (const [nth, { index }] of [...marked[path].matchAll(/☞/g)].entries()) {
      const { name } = (await readElements({ path, content })).find(({ start }) => start === index - nth);
      const source = locationOf(path, content, index - nth);
      elements.push({ selector: "p", tag: name, text, source, copies: 1, same_text: [] });
    }
  }
  if (elements.length === 0) elements.push({ selector: "p", tag: "p", text, same_text: [] });
  return { project: projectOf(texts), elements };
}

export async function planFor(marked: Texts, { element: given = {}, ...request }) {
  const { project, elements } = await pointAt(marked, request.from ?? "Hi");
  const type = request.style ? "edit_style" : "edit_text";
  return planInPlace(project, { type, element: { ...elements[0], ...given }, ...request });
}

/** The changed files' text, or else the plan. */
export const resultOf = (plan) =>
  plan.kind === "edit" ? plan.writes.map(({ content }) => content).join("\n---\n") : plan;

/** Edits the element that has a ☞ before it. */
export const edit = async (marked: Texts, request) => resultOf(await planFor(marked, request));

/** A rule as the page reports it. */
export const applied = (selector: string, sets: Record<string, string> = {}, more = {}) => ({
  selector,
  layered: false,
  when: "now",
  declarations: Object.entries(sets).map(([property, value]) => ({ property, value })),
  ...more,
});
