/**
 * A role is what a name suggests about a file that is not the app's source. No page runs a `test`, a `document` or
 * `tooling`. Tools read `settings` as they start, `built` is generated, and `vendored` is third-party code.
 */
export type Role = "test" | "document" | "tooling" | "settings" | "built" | "vendored";

const FOLDERS: [Role, RegExp][] = [
  ["test", /^(__(tests|mocks|snapshots|fixtures)__|\.storybook)$/],
  ["tooling", /^\.(github|gitlab|circleci|husky|changeset|devcontainer|vscode|idea|cursor|claude|codex)$/],
  ["vendored", /^(node_modules|bower_components|__pycache__|storybook-static|\..+)$/],
];
/** These names are also ordinary words, which an app may use for its own pages. */
const PLAIN_FOLDERS: [Role, RegExp][] = [
  ["test", /^(tests?|e2e|cypress|playwright)$/],
  ["built", /^(dist|build|out)$/],
  ["vendored", /^(vendor|coverage)$/],
];
/** Below one of these folders, a framework may serve a file because of its location alone. */
const ROUTE_FOLDER = /^(app|pages|routes|content|views)$/;

const NAMES: [Role, RegExp][] = [
  [
    "test",
    /\.(test|spec|cy|e2e|stories|story)\.([cm]?[jt]sx?|mdx|snap)$|_test\.(go|py)$|^(tests?(_\w+)?|conftest)\.py$/i,
  ],
  ["tooling", /^(\..*|Dockerfile|[jt]sconfig.*\.json|biome\.jsonc?|package\.json)$|\.d\.[cm]?ts$/],
  ["tooling", /[.-](lock|shrinkwrap)\.(json|ya?ml)$|\.lockb?$/],
  ["settings", /(?<!^(site|app|theme))\.(config|conf)\.\w+$|[.-]workspace\.(json|ya?ml)$/i],
  ["settings", /^(composer|angular|nx|project|turbo|lerna|deno|vercel|components)\.json$/i],
  ["settings", /^(wrangler|firebase|renovate|nodemon|openapi|swagger|(docker-)?compose(\.\w+)?)\.(json|ya?ml)$/i],
  ["built", /\.(min|bundle|chunk|gen|generated)\.\w+$/i],
];
const DOCUMENT =
  /^(README|[Rr]eadme|CHANGELOG|CONTRIBUTING|LICEN[CS]E|CODE_OF_CONDUCT|SECURITY|AGENTS|CLAUDE)(([._-][\w-]+)?\.(md|txt|rst))?$/;
/** We cannot trace what these languages load, so a folder's name alone does not make such a file a test. */
const UNTRACED_CODE = /^(?!test_|conftest\.).*(?<!_test|_spec|Test)\.(py|rb|php|go|java)$/;

const roleIn = (table: [Role, RegExp][], name: string) => table.find(([, pattern]) => pattern.test(name))?.[0];

/**
 * Guesses a role from the name alone, and returns undefined for the app's source. A folder's path must end in a slash.
 * What the app refers to or is seen to load overrides the guess: see `appSourceAmong`.
 */
export function guessRole(path: string): Role | undefined {
  const folders = path.split("/");
  const name = folders.pop() ?? "";
  const firstRoute = folders.findIndex((folder) => ROUTE_FOLDER.test(folder));
  const [byFolder] = folders.flatMap((folder, at) => {
    // A top-level `app` may be a whole project, with its own `dist`.
    const isRoute = firstRoute >= 0 && firstRoute < at && !(at === 1 && path.startsWith("app/dist/"));
    const role = roleIn(FOLDERS, folder) ?? (isRoute ? undefined : roleIn(PLAIN_FOLDERS, folder));
    return role && !(role === "test" && UNTRACED_CODE.test(name)) ? [role] : [];
  });
  const isDocument = DOCUMENT.test(name) && !folders.some((folder) => /^(pages|content)$/.test(folder));
  return byFolder ?? (isDocument ? "document" : roleIn(NAMES, name));
}

/** Returns the project's Playwright config, the shallowest if there are several. */
export const playwrightConfigIn = (paths: string[]) =>
  paths
    .filter((path) => /(^|\/)playwright\.config\.[cm]?[jt]s$/.test(path))
    .sort((a, b) => a.split("/").length - b.split("/").length)[0];
