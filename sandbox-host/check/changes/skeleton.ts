import type { Node } from "@babel/types";
import { asWords, type ChangedFile, piecesOf } from "./changed-file.ts";
import { childrenOf, isOnlyAType } from "./script-tokens.ts";

const WORDS_ATTRIBUTE = /^(title|alt|placeholder|label|aria-(label|description))$/;
const LOOKS_ATTRIBUTE = /^(class(Name|List)?|style|sx|css|src(Set)?|width|height|variant|size|color|icon)$/;
/** On a plain element, only these can matter to what the app does. */
const ACTIVE_ATTRIBUTE = /^(on|data-|[@:#*[(]|v-|x-|hx-)|^(hidden|inert|id|for|htmlFor|role|ref|key|tabindex)$/i;
const ACTIVE_TAG = /^(a|button|form|input|select|option|textarea|script|dialog|details|iframe|template|slot)$|[A-Z.-]/;
/** Such a string is a name, a key or an address more often than a text. */
const NAME_LIKE = /^([a-z_/.#][\w/.:]*|[A-Z_]+|\/\S*|)$/;
const TAG = /<([a-z][\w:.-]*)((?:"[^"]*"|'[^']*'|[^'">])*)/gi;
const ATTRIBUTE = /([^\s="'/]+)(?:=(?:"([^"]*)"|'([^']*)'|(\S+)))?/g;

/** A file without its words and looks is its `logic`. If a change leaves that as it was, the app does what it did. */
export class Skeleton {
  readonly logic: string[] = [];
  readonly looks: string[] = [];
  readonly classes: string[] = [];
  readonly strings: string[] = [];

  /** The markup must hold no code. */
  addMarkup(markup: string) {
    for (const [, tag = "", attributes = ""] of markup.matchAll(TAG)) {
      (ACTIVE_TAG.test(tag) ? this.logic : this.looks).push(tag);
      for (const [whole, name = "", ...values] of attributes.matchAll(ATTRIBUTE)) {
        const part = this.partFor(tag, name);
        if (part) this[part].push(whole);
        if (name === "class") this.classes.push(...values.join("").split(/\s+/));
      }
    }
    return this;
  }

  /** `isName` is set where a string is compared or looked up, and so is never mere words. */
  addScript(node: Node, isName = false) {
    if (isOnlyAType(node) || /^JSX(Text|Closing|EmptyExpression|OpeningFragment)/.test(node.type)) return this;
    if (node.type === "JSXOpeningElement") return this.addTag(node);
    if (node.type === "StringLiteral") return this.addString(node.value, isName);
    if (node.type === "TemplateElement") return this.addString(node.value.cooked ?? "", isName);
    if (node.type === "JSXExpressionContainer" && node.expression.type === "StringLiteral") return this;
    if (node.type === "TaggedTemplateExpression" && /"(styled|css)"/.test(JSON.stringify(node.tag)))
      return this.addCosmetic(node.quasi, "css");
    const isWrapper = /^(JSX(Element|Fragment)|TS(As|Satisfies)Expression)$/.test(node.type);
    const facts = Object.entries(node).filter(([field]) =>
      /^(name|operator|kind|computed|async|pattern|optional)$/.test(field),
    );
    const value = "value" in node && typeof node.value !== "object" ? node.value : "";
    if (!isWrapper) this.logic.push(`${node.type} ${value} ${facts.map(([, fact]) => fact)}(`);
    const isCompared = node.type === "BinaryExpression" && node.operator !== "+";
    for (const { field, child } of childrenOf(node))
      if (!field.endsWith("Comments")) this.addScript(child, isCompared || /^(test|key|property|source)$/.test(field));
    if (!isWrapper) this.logic.push(")");
    return this;
  }

  since(old: Skeleton) {
    const differs = (part: "logic" | "looks") => this[part].join("\n") !== old[part].join("\n");
    const classes = [...new Set(this.classes).difference(new Set(old.classes))].filter((name) =>
      /^(?!js-)\S/.test(name),
    );
    const strings = this.strings.filter((text, at) => text !== old.strings[at]).flatMap(piecesOf);
    return {
      isLogic: differs("logic"),
      isRestyled: differs("looks"),
      isConditional: classes.some((name) => name.includes(":")),
      strings: differs("logic") ? [] : asWords(strings),
      classes: classes.slice(0, 100),
    } satisfies Partial<ChangedFile>;
  }

  private partFor(tag: string, name: string) {
    if (WORDS_ATTRIBUTE.test(name)) return undefined;
    return !LOOKS_ATTRIBUTE.test(name) && (ACTIVE_TAG.test(tag) || ACTIVE_ATTRIBUTE.test(name)) ? "logic" : "looks";
  }

  addString(text: string, isName: boolean) {
    const isWords = !isName && !NAME_LIKE.test(text) && (text.includes("<") || asWords([text]).length > 0);
    this.logic.push(isWords ? '"' : text);
    this.strings.push(text);
    return this.addMarkup(text);
  }

  private addTag({ name, attributes }: Extract<Node, { type: "JSXOpeningElement" }>) {
    const tag = name.type === "JSXIdentifier" ? name.name : ".";
    if (ACTIVE_TAG.test(tag)) this.addScript(name);
    else this.looks.push(tag);
    for (const attribute of attributes) {
      const own =
        attribute.type === "JSXAttribute" && attribute.name.type === "JSXIdentifier" ? attribute.name.name : "";
      if (!own || this.partFor(tag, own) === "logic") this.addScript(attribute);
      else if ("value" in attribute && attribute.value) this.addCosmetic(attribute.value, own);
    }
    return this;
  }

  /** What is written out in such an attribute is looks or words. What decides between such values is logic. */
  private addCosmetic(node: Node, attribute: string): this {
    const isLiteral = node.type === "StringLiteral" || node.type === "NumericLiteral";
    const text = isLiteral ? `${node.value}` : node.type === "TemplateElement" ? node.value.raw : undefined;
    if (text !== undefined && !WORDS_ATTRIBUTE.test(attribute)) this.looks.push(text);
    if (node.type === "StringLiteral" && attribute.startsWith("class")) this.classes.push(...node.value.split(/\s+/));
    if (text !== undefined) return this;
    if (
      !/^(JSXExpressionContainer|TemplateLiteral|Object\w+|(Array|Call|Conditional|Logical)Expression)$/.test(node.type)
    )
      return this.addScript(node, true);
    for (const { field, child } of childrenOf(node)) {
      if (field === "key") this.looks.push("name" in child ? `${child.name}` : "");
      else if (/^(test|left|callee)$/.test(field)) this.addScript(child, true);
      else if (!field.endsWith("Comments")) this.addCosmetic(child, attribute);
    }
    return this;
  }
}
