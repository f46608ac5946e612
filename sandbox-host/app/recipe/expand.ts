import { expand } from "dotenv-expand";
import type { Variables } from "./env-files.ts";

const MAX_REFERENCES = 20;
const MAX_VALUE_CHARS = 8_000;
/** This stands for a dollar sign that starts no reference. The library would go on expanding those for ever. */
const DOLLAR = "\ue000";

/** Expands `$X`, `${X}` and `${X:-default}` as dotenv's own tools do. What `fixed` has wins over the file's values. */
export function expandVariables(file: Variables, fixed: Variables): Variables {
  const masked = (value: string) => value.slice(0, MAX_VALUE_CHARS).replaceAll("$", DOLLAR);
  const plain = Object.entries(file).filter(([, value]) => !value.includes("$"));
  const known = Object.fromEntries([...plain, ...Object.entries(fixed)].map(([name, value]) => [name, masked(value)]));
  const result = { ...file };
  for (const [name, value] of Object.entries(file)) {
    const references = value.split("$").length - 1;
    if (references === 0 || references > MAX_REFERENCES) continue;
    const parsed = { "": value.replace(/\\\$|\$(?![{A-Za-z_])/g, DOLLAR) };
    const expanded = expand({ parsed, processEnv: { ...known } }).parsed?.[""] ?? value;
    result[name] = expanded.replaceAll(DOLLAR, "$");
    known[name] ??= masked(expanded);
  }
  return result;
}
