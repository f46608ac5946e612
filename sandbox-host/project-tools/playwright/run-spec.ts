import { dirname, posix } from "node:path";
import { MAX_CHECK_MS } from "../../../worker/protocol/api/export.ts";
import type { RunningApp } from "../../app/launch.ts";
import { folderOf, inFolder } from "../../app/project-tree.ts";
import type { ToolSandbox } from "../../app/tool-sandbox.ts";
import type { Isolation, Mount } from "../../sandbox/sandbox.ts";
import type { Files } from "../../source/files.ts";

const OUR_CONFIG = "reshape.playwright.config.ts";
const MAX_OUTPUT_CHARS = 6_000;

/**
 * The project's config is kept, with its fixtures and set-up projects. Its server gives way to the twin, and its
 * browsers to ours, since the sandbox can download none. Without a sandbox the twin holds its ports itself.
 */
const wrapperOf = (config: string, given: object) => `
import net from "node:net";
import own from ${JSON.stringify(`./${posix.basename(config)}`)};
const { socket, ports, executablePath } = ${JSON.stringify(given)};
for (const port of ports) {
  const server = net.createServer((client) => {
    const app = net.connect(socket).on("error", () => client.destroy());
    client.on("error", () => app.destroy()).pipe(app).pipe(client);
  });
  server.on("error", () => {}).listen(port, "127.0.0.1").unref();
}
const ours = { baseURL: "http://localhost:" + ports[0], channel: undefined, headless: true, video: "off", launchOptions: { executablePath } };
const all = own.projects ?? [{}];
const helpers = all.flatMap((project) => [...(project.dependencies ?? []), project.teardown ?? []].flat());
const first = all.find(({ name, use = {} }) => !helpers.includes(name) && (use.browserName ?? use.defaultBrowserType ?? "chromium") === "chromium");
const projects = all.filter((project) => project === first || helpers.includes(project.name));
export default {
  ...own,
  webServer: undefined,
  projects: projects.map((project) => ({ ...project, use: { ...project.use, ...ours } })),
};
`;

type Deps = {
  trial: ToolSandbox;
  isolation: Isolation;
  browser: { program: string; mounts: Mount[] };
  twin: RunningApp;
  signal: AbortSignal;
};

/** Runs one spec with the project's own Playwright, against the twin. It has passed only if `count` tests did. */
export async function runSpec(
  deps: Deps,
  files: Files,
  { config, spec, count }: { config: string; spec: string; count: number },
) {
  const { trial, isolation, browser, twin, signal } = deps;
  const sockets = { host: dirname(twin.socketPath), inside: "/twin" };
  const socket = `${isolation.pathOf(sockets)}/${posix.basename(twin.socketPath)}`;
  const given = { socket, ports: [...new Set([twin.port, ...twin.ports])], executablePath: browser.program };
  const folder = folderOf(config);
  const tree = await files.with([{ path: inFolder(folder, OUR_CONFIG), content: wrapperOf(config, given) }]);
  const options = { packages: "copy" as const, mayCallOut: false, signal, mounts: [sockets, ...browser.mounts] };
  return trial.use(tree, options, async ({ commands, signal: stopped }) => {
    const order = () => ({
      command: `playwright test --config ${OUR_CONFIG} --reporter list --workers 1 --retries 0 --global-timeout ${MAX_CHECK_MS} "$1"`,
      values: [`${RegExp.escape(`/${posix.relative(folder, spec)}`)}$`],
      env: { CI: "true", FORCE_COLOR: "0" },
    });
    const hasEnded = await commands.run(folder, order, stopped);
    const { lines } = commands.context.logs;
    const passed = lines.filter((line) => /^\s*(✓|ok) /.test(line) && line.includes(posix.basename(spec))).length;
    return { passed: hasEnded && passed >= count, output: lines.join("\n").slice(0, MAX_OUTPUT_CHARS).toWellFormed() };
  });
}
