import { FRAMEWORKS } from "../../worker/protocol/frameworks.ts";
import type { ProjectAnalysis } from "../../worker/protocol/preview.ts";
import type { Files } from "./files.ts";
import { parseManifest } from "./manifest.ts";

/** In hundredths. Dependencies alone give a warning; all three give full confidence. */
const WEIGHTS = { packages: 70, command: 20, configFile: 10 };

export async function analyseProject(files: Files): Promise<ProjectAnalysis> {
  const [paths, [manifestFile]] = await Promise.all([files.paths(), files.read(["package.json"])]);
  const manifest = parseManifest(manifestFile?.content);
  const dependencies = Object.keys({ ...manifest?.dependencies, ...manifest?.devDependencies });
  const scripts = manifest?.scripts ?? {};
  const framework = FRAMEWORKS.find(({ packages }) => packages.every((name) => dependencies.includes(name)));

  const evidence: { weight: number; text: string }[] = [];
  if (framework) {
    evidence.push({ weight: WEIGHTS.packages, text: `package.json depends on ${framework.packages.join(" and ")}.` });
    const script = Object.keys(scripts).find((name) => scripts[name]?.split(/\s+/).includes(framework.command ?? ""));
    if (script) evidence.push({ weight: WEIGHTS.command, text: `The "${script}" script runs ${framework.command}.` });
    const config = paths.find((path) => framework.configFile?.test(path));
    if (config) evidence.push({ weight: WEIGHTS.configFile, text: `${config} is present.` });
  } else {
    const text = manifest ? "package.json names no known framework." : "There is no readable package.json.";
    evidence.push({ weight: 0, text });
  }

  return {
    project_type: framework?.id ?? null,
    confidence: evidence.reduce((sum, { weight }) => sum + weight, 0) / 100,
    configuration: { name: framework?.name ?? "Unknown project", port: framework?.port ?? null },
    file_structure: { all_files: paths },
    fallback_mode: !framework,
    evidence: evidence.map(({ text }) => text),
    dependencies,
    scripts,
  };
}
