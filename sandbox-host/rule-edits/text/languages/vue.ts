import * as compiler from "@vue/compiler-sfc";
import { parseVue } from "../../../sandbox/inside/markup/vue.mjs";
import type { Passage } from "../passage.ts";
import { scriptBlockPassages } from "./script.ts";
import { templatePassages } from "./template.ts";

export function passagesOf(source: string, path: string): Passage[] {
  const { nodes, scripts } = parseVue(compiler, source, path);
  const inScripts = scripts.flatMap((block) => scriptBlockPassages(source, block, block.lang));
  return [...templatePassages(source, nodes), ...inScripts];
}
