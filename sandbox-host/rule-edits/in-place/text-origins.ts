import type { PickedElement } from "../../../worker/protocol/elements.ts";
import type { TextFile } from "../../source/files.ts";
import { findPlaces, type Place } from "../text/find.ts";
import { matchesIn } from "../text/match.ts";
import type { Passage } from "../text/passage.ts";
import { contentOf, offsetIn, type Site } from "./locate.ts";
import { readElements } from "./elements.ts";
import { contains, pascalCase } from "./elements.ts";

/** A place that holds a text, and the innermost element around it, if it is in markup. */
export type Origin = { place: Place; file: TextFile; passage: Passage; site: Site | undefined };

export async function originsIn(files: TextFile[], text: string): Promise<Origin[]> {
  const places = await findPlaces(files, text);
  const origins: Origin[] = [];
  for (const file of files.filter(({ path }) => places.some((place) => place.path === path))) {
    const elements = await readElements(file);
    for (const { id, passage } of await matchesIn(file, text)) {
      const place = places.find((each) => each.id === id);
      const element = elements.findLast((each) => contains(each, passage.start));
      const isCode = element?.language === "html" && (passage.standing || element.name === "script");
      if (place)
        origins.push({ place, file, passage, site: element && !isCode ? { file, element, elements } : undefined });
    }
  }
  return origins;
}

/** Of the places outside an element, those that can be what it shows. */
export function feeding(picked: PickedElement, site: Site | undefined, origins: Origin[]): Origin[] {
  const isInHtml = (mark: string) => /\.html?:\d+:\d+$/i.test(mark);
  const hasMarks = ({ element }: Site) =>
    site !== undefined || picked.inside?.some((mark) => isInHtml(mark) === (element.language === "html"));
  const possible = origins.filter(({ site: other, passage }) => {
    if (!other || other.element.isComponent) return true;
    // What another plain element says, or has as its tooltip, stays there. Where there are marks, each has its own.
    const mayBeIt = !hasMarks(other) && other.element.name.toLowerCase() === picked.tag.toLowerCase();
    return passage.start >= other.element.tagEnd && (passage.standing || mayBeIt);
  });
  if (!site) return possible;
  const words = new Set(contentOf(site).match(/[\w$]+/g));
  const named = possible.filter(({ site: other, passage: { where } }) =>
    other?.element.isComponent
      ? pascalCase(other.element.name) === site.element.owner || other.element.start === site.element.start
      : words.has(where.role ?? where.area ?? ""),
  );
  return named.length > 0 ? named : possible;
}

/** Of several places that could feed an element, those within what the page showed around it. */
export function nearest(origins: Origin[], { components = [], inside = [] }: PickedElement): Origin[] {
  const isWithinMark = ({ file, site, passage }: Origin) =>
    inside.some((mark) => {
      const offset = offsetIn(file, mark);
      return site?.elements.some((element) => element.start === offset && contains(element, passage.start));
    });
  const isDrawnByOwner = ({ site }: Origin) => components.includes(site?.element.owner ?? "");
  return [isDrawnByOwner, isWithinMark].reduce((left, test) => (left.some(test) ? left.filter(test) : left), origins);
}
