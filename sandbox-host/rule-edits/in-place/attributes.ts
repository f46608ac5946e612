import type { Splice } from "../text/rewrite.ts";
import type { Attribute } from "./elements.ts";
import type { LocatedElement } from "./locate.ts";
import { gapBefore } from "./properties.ts";

/** Finds the quote that the file puts around attributes. */
export function attributeQuote({ file, element, elements }: LocatedElement): string {
  const quotes = [element, ...elements]
    .flatMap(({ attributes }) => attributes)
    .map(({ value }) => value && file.content[value.start - 1]);
  return quotes.find((quote) => quote === '"' || quote === "'") ?? '"';
}

export function addAttribute({ file, element }: LocatedElement, text: string): Splice {
  const last = element.attributes.at(-1);
  const gap = last ? gapBefore(file.content, last.start) : " ";
  return { start: element.attributesEnd, end: element.attributesEnd, text: gap + text };
}

/** Adds quotes to the splices of an attribute's value, if the value had none. */
export function withinQuotes(source: string, { value, end }: Attribute, splices: Splice[]): Splice[] {
  if (!value || value.end < end || /["']/.test(source.charAt(value.start - 1))) return splices;
  const quoteAt = (offset: number) => ({ start: offset, end: offset, text: '"' });
  return [quoteAt(value.start), ...splices, quoteAt(value.end)];
}
