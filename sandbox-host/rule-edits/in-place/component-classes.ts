import { classAttribute, readElements, textOf } from "./elements.ts";
import type { LocatedElement } from "./locate.ts";
import { type Project, sourcesWith } from "./project.ts";

/** A component `joins` a `className` to its own classes, or `merges` it, so that it replaces those that conflict. */
export type ClassHandling = "joins" | "merges" | undefined;

/** Returns undefined for a plain element, and for a component that is not seen to forward its `className`. */
export async function classHandlingOf(project: Project, { element }: LocatedElement): Promise<ClassHandling> {
  if (!element.isComponent || element.language !== "jsx") return undefined;
  const definition = new RegExp(`\\b(?:function|const) ${RegExp.escape(element.name)}\\b`);
  const files = (await sourcesWith(project, element.name)).filter(({ content }) => definition.test(content));
  const [file] = files;
  if (!file || files.length > 1) return undefined;
  const forwarding = (await readElements(file))
    .filter(({ owner }) => owner === element.name)
    .flatMap((own) => classAttribute(own) ?? [])
    .map((attribute) => textOf(file.content, attribute))
    .find((text) => /=.*[(,].*\bclassName\b/s.test(text));
  if (!forwarding) return undefined;
  const canMerge = /\b(?:cn|twMerge)\(/.test(forwarding) && (await sourcesWith(project, "twMerge")).length > 0;
  return canMerge ? "merges" : "joins";
}
