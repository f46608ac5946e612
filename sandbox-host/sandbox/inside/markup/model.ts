// JSX, Vue and HTML are read into this one model. Source marks, text search and edits in place all work on it.
import type { Node } from "@babel/types";

export interface Range {
  start: number;
  end: number;
}

export interface Attribute extends Range {
  /** A Vue directive is named with its argument, as in `bind:class` or `for:`. */
  name: string;
  /** A plain value lies here, within its quotes. */
  value?: Range;
  /** This is the plain value as a string. */
  literal?: string;
  /** JSX has this expression in braces. */
  expression?: Node;
  /** The code of a Vue directive lies here. */
  code?: Range;
}

/** An element, or a use of a component, as it is written in a file. */
export interface MarkupElement extends Range {
  kind: "element";
  language: "jsx" | "vue" | "html";
  name: string;
  isComponent: boolean;
  attributes: Attribute[];
  /** The tag's name ends here, with any type arguments. */
  nameEnd: number;
  /** Another attribute can go here. */
  attributesEnd: number;
  /** The opening tag ends here. */
  tagEnd: number;
  /** The element is given attributes that its file does not show, as by `{...props}`. */
  hasSpread: boolean;
  /** This component renders the element. */
  owner?: string;
  /** Code can render the element repeatedly, in a loop, a callback or a helper. */
  inList: boolean;
  /** In JSX these include the elements within its expressions and attributes. */
  children: MarkupNode[];
}

/** An `expression` is the code between Vue's double braces. */
export type MarkupNode = MarkupElement | (Range & { kind: "text" | "expression" });
