import type { Node } from "@babel/types";
import type { Range } from "../../text/passage.ts";

export interface Attribute extends Range {
  name: string;
  /** Within the quotes, if it is plain text. */
  value?: Range;
  /** What JSX has in braces. */
  expression?: Node;
}

/** An element or a use of a component, as its file has it. */
export interface Written extends Range {
  language: "jsx" | "vue" | "html";
  name: string;
  isComponent: boolean;
  attributes: Attribute[];
  /** Where another attribute can go. */
  attributesEnd: number;
  /** Where its content starts. */
  tagEnd: number;
  /** Whether it is handed attributes that cannot be seen here, as by `{...props}`. */
  hasSpread: boolean;
  /** The component that renders it. */
  owner?: string;
  /** Whether code can draw it again and again: in a loop, a callback or a helper. */
  inList: boolean;
}

export const holds = ({ start, end }: Range, offset: number) => start <= offset && offset < end;
export const textOf = (source: string, { start, end }: Range) => source.slice(start, end);
export const attributeOf = ({ attributes }: Written, ...names: string[]) =>
  attributes.find(({ name }) => names.includes(name));
export const classAttribute = (element: Written) => attributeOf(element, "className", "class");
export const pascalCase = (name: string) => name.replace(/(?:^|-)(\w)/g, (_, letter: string) => letter.toUpperCase());
