import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { execa } from "execa";
import { refuse } from "../scripts/boot/refusal.mjs";

const BUILT_CONFIG = ".wrangler/production/reshape/wrangler.json";
const PLACEHOLDER = /[\w.-]*\bexample(\.com)?(?=["/])|0{8}-[0-]{27}/;

const { values } = parseArgs({ options: { "dry-run": { type: "boolean" } } });

async function run(program: string, args: string[], env = {}) {
  const { failed } = await execa(program, args, { stdio: "inherit", reject: false, env });
  if (failed) refuse(`"${program} ${args.join(" ")}" failed: fix the error above, then run this again.`);
}

// The build warns of secrets that it lacks, but those are kept at Cloudflare.
await run("vite", ["build", "--logLevel", "error"], { CLOUDFLARE_ENV: "production", WRANGLER_LOG: "error" });

if (!values["dry-run"]) {
  const [placeholder] = PLACEHOLDER.exec(readFileSync(BUILT_CONFIG, "utf8")) ?? [];
  if (placeholder) refuse(`Replace ${placeholder} in wrangler.toml with your own value: see docs/operators/deploy.md.`);
  // The new code needs the new tables.
  const database = ["DB", "--remote", "--config", "wrangler.toml", "--env", "production"];
  await run("wrangler", ["d1", "migrations", "apply", ...database]);
}
await run("wrangler", ["deploy", "--config", BUILT_CONFIG, ...(values["dry-run"] ? ["--dry-run"] : [])]);
