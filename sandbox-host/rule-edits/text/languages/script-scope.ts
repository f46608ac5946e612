import type { Node } from "@babel/types";
import { jsxAttributes, nameOf } from "../../../sandbox/inside/markup/jsx.mjs";
import { type Usage, usageOfArgument, usageOfName } from "../names.ts";
import { attributeScope, hidesContent, insideElement, type Scope } from "./elements.ts";

/** The strings in these nodes end up wherever the node's own value does. */
const TRANSPARENT =
  /^(?:Array|Object|Parenthesized|TSAs|TSSatisfies|TSNonNull)Expression$|^(?:JSXExpressionContainer|SpreadElement|TemplateLiteral)$/;
const NAME_FIELDS = new Set(["key", "id", "source", "specifiers", "attributes", "property"]);

/** Gives the scope of the child that `parent` holds in `field`, at `position` if that is a list. */
export function scopeOfChild(parent: Node, field: string, position: number, scope: Scope): Scope {
  const using = (usage: Usage, where = scope.where): Scope => ({ ...scope, usage, where });
  if (parent.type === "JSXElement" || parent.type === "JSXFragment") {
    const name = parent.type === "JSXElement" ? nameOf(parent.openingElement.name) : "";
    return using(hidesContent(name) ? "sealed" : "rendered", insideElement(scope.where, name));
  }
  if (scope.usage === "sealed") return scope;
  if (parent.type === "JSXOpeningElement")
    return { ...scope, tag: { name: nameOf(parent.name), attributes: jsxAttributes(parent) } };
  if (NAME_FIELDS.has(field)) return using("code");

  const named = (name: string): Scope =>
    using(scope.isTranslation ? "rendered" : usageOfName(name), { ...scope.where, role: name });
  const declared = (name: string): Scope =>
    /^[A-Z][a-z]/.test(name)
      ? using("unknown", { owner: name })
      : using(named(name).usage, { owner: scope.where.owner, area: name });

  switch (parent.type) {
    case "JSXAttribute":
      return scope.tag ? attributeScope(scope.tag, nameOf(parent.name), scope.where) : using("code");
    case "ObjectProperty":
    case "ClassProperty":
      return named(nameOf(parent.key));
    case "AssignmentExpression":
    case "AssignmentPattern": {
      const name = nameOf(parent.left);
      if (name === "displayName" || ownerOf(parent.left) === "style") return using("sealed");
      return /^(?:textContent|innerText)$/.test(name) ? using("rendered") : named(name);
    }
    case "VariableDeclarator":
    case "FunctionDeclaration":
    case "ClassDeclaration":
      return declared(nameOf(parent.id));
    case "CallExpression":
    case "OptionalCallExpression":
    case "NewExpression": {
      const callee = nameOf(parent.callee);
      const usage = usageOfArgument(ownerOf(parent.callee), callee, position);
      if (field === "callee") return using(usage === "compared" ? usage : "unknown");
      return { ...using(usage), isComponentMetadata: callee === "Component" };
    }
    case "MemberExpression":
    case "OptionalMemberExpression":
      return scope.usage === "compared" ? scope : using("unknown");
    case "TaggedTemplateExpression":
      return using(nameOf(parent.tag) === "html" ? "unknown" : "sealed");
    case "BinaryExpression":
      return parent.operator === "+" ? scope : using("compared");
    case "ConditionalExpression":
      return field === "test" ? using("code") : scope;
    case "LogicalExpression":
      return scope;
    case "SwitchCase":
      return using(field === "test" ? "compared" : "unknown");
    case "TSLiteralType":
      return using("compared");
    case "TSEnumMember":
    case "TSImportType":
    case "TSExternalModuleReference":
      return using("sealed");
    default:
      return TRANSPARENT.test(parent.type) ? scope : using("unknown");
  }
}

/** Gives the object that a method is called on, such as `classList` in `button.classList.add`. */
function ownerOf(node: Node): string {
  return node.type === "MemberExpression" || node.type === "OptionalMemberExpression" ? nameOf(node.object) : "";
}
