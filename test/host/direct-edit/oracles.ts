import { createRequire } from "node:module";
import * as angular from "@angular/compiler";
import { transform as compileAstro } from "@astrojs/compiler";
import { compileTemplate, parse as parseVue } from "@vue/compiler-sfc";
import { type DefaultTreeAdapterTypes as Html, parse as parseHtml } from "parse5";
import React from "react";
import { renderToStaticMarkup } from "react-dom/server";
import Markdown from "react-markdown";
import remarkGfm from "remark-gfm";
import { compile as compileSvelte } from "svelte/compiler";
import { render as renderSvelteComponent } from "svelte/server";
import { transformWithOxc } from "vite";

// Each oracle runs a source through its real compiler and returns what a visitor would get.

const require = createRequire(import.meta.url);

export function evaluate(code: string, scope: Record<string, unknown> = {}) {
  return new Function(...Object.keys(scope), code)(...Object.values(scope));
}

function elements(node: Html.ParentNode): Html.Element[] {
  return node.childNodes.flatMap((child) => ("tagName" in child ? [child, ...elements(child)] : []));
}

/** The `title` of the page's only paragraph if it has one, otherwise its text. Any further element is a failure. */
export function paragraphOf(html: string): string {
  const [paragraph, ...others] = elements(parseHtml(html)).filter(({ tagName }) => !/^(html|head|body)$/.test(tagName));
  if (paragraph?.tagName !== "p" || others.length > 0) throw new Error(`Not one paragraph: ${html}`);
  const text = paragraph.childNodes.map((child) => ("value" in child ? child.value : "")).join("");
  return paragraph.attrs.find(({ name }) => name === "title")?.value ?? text;
}

export function runScript(code: string): string {
  return evaluate(`${code}; return page.textContent ?? page.innerHTML`, { page: {} });
}

export function runInlineScript(html: string): string {
  const code = elements(parseHtml(html)).find(({ tagName }) => tagName === "script")?.childNodes[0];
  return runScript(code && "value" in code ? code.value : "");
}

export async function renderJsx(source: string): Promise<string> {
  const { code } = await transformWithOxc(source, "page.jsx", { jsx: { runtime: "classic" } });
  const html = renderToStaticMarkup(evaluate(`${code}; return page`, { React }));
  return paragraphOf(html.replaceAll("\r", "&#13;"));
}

export function renderVue(source: string): string {
  const template = parseVue(source).descriptor.template?.content ?? "";
  const { code, errors } = compileTemplate({
    source: template,
    id: "page",
    filename: "page.vue",
    compilerOptions: { mode: "function", hoistStatic: false },
  });
  if (errors[0]) throw errors[0];
  const Vue = {
    openBlock: () => undefined,
    toDisplayString: String,
    createElementBlock: (_tag: string, props: { title?: string } | null, text: string) => props?.title ?? text,
  };
  return evaluate(code, { Vue })({ ok: true }, []);
}

export function renderSvelte(source: string): string {
  const { code } = compileSvelte(source, { generate: "server", name: "Page" }).js;
  const body = code.replace(/^import .*$/gm, "").replace("export default", "return");
  return paragraphOf(renderSvelteComponent(evaluate(body, { $: require("svelte/internal/server") })).body);
}

/** Astro compiles a page to a tagged template, which a few lines of runtime can render. */
export async function renderAstro(source: string): Promise<string> {
  const { code } = await compileAstro(source, { filename: "page.astro" });
  const start = code.indexOf("$$render`");
  const template = code.slice(start, code.lastIndexOf("`;") + 1);
  const asHtml = (value: unknown) =>
    typeof value === "string" ? value.replace(/[&<"]/g, (character) => `&#${character.charCodeAt(0)};`) : value;
  const rendered = evaluate(`return ${template}`, {
    ok: true,
    Card: undefined,
    $$result: undefined,
    $$addAttribute: (value: string, name: string) => [` ${name}="${asHtml(value)}"`],
    $$maybeRenderHead: () => "",
    $$renderComponent: (_result: unknown, _name: string, _card: unknown, props: { title: string }) => [
      `<p>${asHtml(props.title)}</p>`,
    ],
    $$render: (raw: string[], ...values: unknown[]) => [String.raw({ raw }, ...values.map(asHtml))],
  });
  return paragraphOf(String(rendered));
}

export function renderAngular(source: string): string {
  const { nodes, errors } = angular.parseTemplate(source, "page.html", { preserveWhitespaces: true });
  const [paragraph] = nodes;
  if (errors?.length || nodes.length > 1 || !(paragraph instanceof angular.TmplAstElement)) {
    throw new Error(`Not one paragraph: ${source} ${errors}`);
  }
  const parts = [...paragraph.attributes, ...paragraph.inputs, ...paragraph.children];
  return parts.map((part) => angularValue("value" in part ? part.value : part)).join("");
}

function angularValue(value: unknown): string {
  if (typeof value === "string") return value;
  if (value instanceof angular.ASTWithSource) return angularValue(value.ast);
  if (value instanceof angular.LiteralPrimitive) return String(value.value);
  if (value instanceof angular.Conditional) return angularValue(value.trueExp);
  if (value instanceof angular.Interpolation) {
    return String.raw({ raw: value.strings }, ...value.expressions.map(angularValue));
  }
  throw new Error("The text became code");
}

export function renderMarkdown(source: string): string {
  return paragraphOf(renderToStaticMarkup(React.createElement(Markdown, { remarkPlugins: [remarkGfm] }, source)));
}
