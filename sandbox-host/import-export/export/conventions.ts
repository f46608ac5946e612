import { Files } from "../../source/files.ts";
import type { Git } from "../../source/git.ts";

const MAX_COMMITS_READ = 200;
const MAX_EXAMPLES = 15;
const MAX_GUIDE_CHARS = 4_000;
/** Fewer examples than this show no habit. */
const MIN_EXAMPLES = 2;

const GUIDE = /^((\.github|docs)\/)?(AGENTS|CLAUDE|CONTRIBUTING)(\.\w+)?$/i;
const COMMITLINT = /^(\.commitlintrc|commitlint\.config\.)/;
const CONVENTIONAL = /^(feat|fix|chore|docs|style|refactor|perf|test|build|ci|revert)(\([^)]*\))?!?: /;
const MERGED_BRANCH = /^Merge (?:pull request #\d+ from [^/\s]+\/|branch ')([^\s']+)/;
const ROBOTS = /^(dependabot|renovate|snyk|revert-|release)/;
const EXAMPLE_BRANCH = /(?:`|-b |-c )((?!origin\/|upstream\/|refs\/)[a-z]+\/)[\w<{[*.…`-]/g;

/** Returns the prefix that most of these have. Of the usual kinds of branch, ours are features. */
function commonPrefix(prefixes: string[], atLeast: number): string | undefined {
  const counts = [...Map.groupBy(prefixes, (prefix) => prefix)].sort(([, a], [, b]) => b.length - a.length);
  const [prefix, uses = []] = counts.find(([each]) => /^feat(ure)?\/$/.test(each)) ?? counts[0] ?? [];
  return uses.length >= atLeast ? prefix : undefined;
}

/** Reads how a repository names its commits and branches. The examples let Codex follow what no rule here knows. */
export async function conventionsOf(git: Git, base: string) {
  const files = new Files(git, base);
  const paths = await files.paths();
  const guides = (await files.read(paths.filter((path) => GUIDE.test(path)))).map(({ content }) => content);
  const sections = guides.flatMap((text) => text.split(/^(?=#{1,6} )/m)).filter((text) => /commit|branch/i.test(text));
  const log = await git.text(`git log -n ${MAX_COMMITS_READ} --format=%s "$1"`, { values: [base] });
  const { merges = [], subjects = [] } = Object.groupBy(log.split("\n").filter(Boolean), (subject) =>
    subject.startsWith("Merge ") ? "merges" : "subjects",
  );
  const recent = subjects.slice(0, 2 * MAX_EXAMPLES);
  const conventional = recent.filter((subject) => CONVENTIONAL.test(subject)).length;
  const branches = merges
    .flatMap((subject) => MERGED_BRANCH.exec(subject)?.[1] ?? [])
    .filter((name) => !ROBOTS.test(name));
  const prefixes = branches.flatMap((name) => /^[\w-]+\//.exec(name) ?? []);
  const told = guides
    .flatMap((text) => text.split(/\n\s*\n(?![-*`\s])/))
    .filter((paragraph) => /branch/i.test(paragraph))
    .flatMap((paragraph) => [...paragraph.matchAll(EXAMPLE_BRANCH)].flatMap(([, prefix]) => prefix ?? []));
  return {
    conventions: {
      isConventional:
        paths.some((path) => COMMITLINT.test(path)) ||
        sections.some((text) => /conventional[ -]?commits?|`(feat|fix)(\([^)]*\))?: /i.test(text)) ||
        (conventional >= MIN_EXAMPLES && 2 * conventional > recent.length),
      branchPrefix:
        commonPrefix(told, 1) ??
        (2 * prefixes.length > branches.length ? commonPrefix(prefixes, MIN_EXAMPLES) : undefined),
    },
    examples: {
      guides: sections.join("\n").slice(0, MAX_GUIDE_CHARS).toWellFormed(),
      commit_subjects: subjects.slice(0, MAX_EXAMPLES).map((subject) => subject.slice(0, 200).toWellFormed()),
      branches: branches.slice(0, MAX_EXAMPLES),
    },
  };
}
