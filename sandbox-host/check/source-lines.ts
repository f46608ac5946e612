import { runInWorker } from "../sandbox/threads.ts";
import type { Files } from "../source/files.ts";
import { fetchFromApp, type Visit } from "./browser/app-client.ts";
import { ownUrl } from "./browser/report.ts";
import type { default as originalPlaces } from "./coverage/original-places.ts";
import { ProjectPaths } from "./coverage/project-paths.ts";
import { keptSourceMap } from "./coverage/server-coverage.ts";

const MAX_FRAMES = 6;
const MAX_SCRIPT_CHARS = 64 * 1024 ** 2;
const MAX_CODE_CHARS = 200;
/** As Chromium, Firefox and Safari end a line of a stack. */
const FRAME = /(?<=at |[(@])(?:https?:\/\/[^/\s]+)?(\/[^\s?]*?)(?:\?\S*?)?:(\d+):(\d+)(\)?)$/gm;

async function mapOf(visit: Visit, address: string, own: string | undefined): Promise<string | undefined> {
  const kept = own && (await keptSourceMap(visit, own));
  const url = ownUrl(address, `http://localhost:${visit.target.port}`);
  if (kept || !url || !/\.[cm]?[jt]sx?$|\.(vue|svelte)$/.test(address)) return kept;
  const get = async (wanted: URL) => (await fetchFromApp(visit, wanted, { accept: "*/*" }, MAX_SCRIPT_CHARS)).body;
  const script = await get(url);
  const at = script.lastIndexOf("//# sourceMappingURL=");
  const link = at < 0 ? "" : script.slice(at).replace("//# sourceMappingURL=", "").trim();
  const mapUrl = link && ownUrl(link, url.href);
  return link.startsWith("data:") ? link : mapUrl ? get(mapUrl) : undefined;
}

/** Turns a stack's places in served scripts into the project's own files and lines, each with its code. */
export async function withSourceLines(visit: Visit, files: Files, stack: string): Promise<string> {
  const frames = [...stack.matchAll(FRAME)]
    .filter(([, address = ""]) => !/node_modules|^\/(@|__reshape)/.test(address))
    .slice(0, MAX_FRAMES);
  const paths = frames.length > 0 ? new ProjectPaths(await files.paths()) : undefined;
  const found = new Map<string, string>();
  for (const [address = "", some] of Map.groupBy(frames, ([, address]) => address)) {
    const own = paths?.find(address.replace(/\/$/, "/index.html"));
    const places = some.map(([, , line, column]) => ({ line: Number(line), column: Number(column) }));
    const map = await mapOf(visit, address, own).catch(() => undefined);
    const traced =
      map &&
      (await runInWorker<typeof originalPlaces>(
        import.meta.resolve("./coverage/original-places.ts"),
        { map, places },
        { signal: visit.signal },
      ).catch(() => []));
    for (const [at, [frame, , served, , bracket]] of some.entries()) {
      const { source, line } = traced ? (traced[at] ?? {}) : { source: own, line: Number(served) };
      const path = source && !source.includes("node_modules") && (own ?? paths?.find(source));
      if (!path || !line) continue;
      const code = (await files.read([path]))[0]?.content.split("\n", line)[line - 1] ?? "";
      found.set(frame, `${path}:${line}${bracket}  | ${code.trim().slice(0, MAX_CODE_CHARS)}`);
    }
  }
  return stack.replace(
    FRAME,
    (frame, address, line, column, bracket) => found.get(frame) ?? `${address}:${line}:${column}${bracket}`,
  );
}
