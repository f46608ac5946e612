import * as compiler from "@vue/compiler-sfc";
import { parseVue } from "../../../sandbox/inside/markup/vue.mjs";
import type { TextSpan } from "../span.ts";
import { scriptBlockSpans } from "./script.ts";
import { templateSpans } from "./template.ts";

export function extractSpans(source: string, path: string): TextSpan[] {
  const { nodes, scripts } = parseVue(compiler, source, path);
  const inScripts = scripts.flatMap((block) => scriptBlockSpans(source, block, block.lang));
  return [...templateSpans(source, nodes), ...inScripts];
}
