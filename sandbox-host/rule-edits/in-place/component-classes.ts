import type { Site } from "./locate.ts";
import { readElements } from "./elements.ts";
import { classAttribute, textOf } from "./elements.ts";
import { type Project, sourcesWith } from "./project.ts";

/** What a component does with a `className`: adds it to its own, or also lets it replace those that it competes with. */
export type ClassHandling = "joins" | "merges" | undefined;

/** Undefined for a plain element, and for a component that the project does not define in that way. */
export async function classHandlingOf(project: Project, { element }: Site): Promise<ClassHandling> {
  if (!element.isComponent || element.language !== "jsx") return undefined;
  const definition = new RegExp(`\\b(?:function|const) ${RegExp.escape(element.name)}\\b`);
  const files = (await sourcesWith(project, element.name)).filter(({ content }) => definition.test(content));
  const [file] = files;
  if (!file || files.length > 1) return undefined;
  const passingOn = (await readElements(file))
    .filter(({ owner }) => owner === element.name)
    .flatMap((own) => classAttribute(own) ?? [])
    .map((attribute) => textOf(file.content, attribute))
    .find((text) => /=.*[(,].*\bclassName\b/s.test(text));
  if (!passingOn) return undefined;
  const canMerge = /\b(?:cn|twMerge)\(/.test(passingOn) && (await sourcesWith(project, "twMerge")).length > 0;
  return canMerge ? "merges" : "joins";
}
