import { readElements } from "../../../sandbox-host/rule-edits/in-place/markup/index.ts";
import { planInPlace } from "../../../sandbox-host/rule-edits/in-place/plan.ts";

export type Texts = Record<string, string>;

export const projectOf = (texts: Texts) => ({
  paths: async () => Object.keys(texts),
  read: async (paths: string[]) =>
    paths.filter((path) => path in texts).map((path) => ({ path, content: texts[path] })),
  pathsMatching: async (pattern: string) => Object.keys(texts).filter((path) => new RegExp(pattern).test(texts[path])),
  pathsContaining: async (word: string) =>
    Object.keys(texts).filter((path) => texts[path].toLowerCase().includes(word.toLowerCase())),
});

export function locationOf(path: string, content: string, offset: number) {
  const lines = content.slice(0, offset).replace("\ufeff", "").split("\n");
  return `${path}:${lines.length}:${lines.at(-1).length + 1}`;
}

/** Edits the element that has a ☞ before it. Gives the changed files' text, or else the plan. */
export async function edit(marked: Texts, { element: given = {}, ...request }) {
  const texts = Object.fromEntries(Object.entries(marked).map(([path, text]) => [path, text.replace("☞", "")]));
  const path = Object.keys(marked).find((name) => marked[name].includes("☞"));
  const element = { selector: "p", tag: "p", text: request.from ?? "Hi" };
  if (path) {
    const offset = marked[path].indexOf("☞");
    const { name } = (await readElements({ path, content: texts[path] })).find(({ start }) => start === offset);
    Object.assign(element, { tag: name, source: locationOf(path, texts[path], offset) });
  }
  const type = request.style ? "edit_style" : "edit_text";
  const plan = await planInPlace(projectOf(texts), { type, element: { ...element, ...given }, ...request });
  return plan.kind === "edit" ? plan.writes.map(({ content }) => content).join("\n---\n") : plan;
}
