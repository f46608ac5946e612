import { isUtf8 } from "node:buffer";
import { posix } from "node:path";
import { buffer } from "node:stream/consumers";
import { crc32 } from "node:zlib";
import { decodeBuffer } from "encoding-sniffer";
import { type Entry, getFileNameLowLevel, type ZipFile } from "yauzl";
import { MAX_PROJECT_FILES } from "../../../worker/protocol/common/limits.ts";
import { parseManifest } from "../../app/manifest.ts";
import { isEnvExample } from "../../app/recipe/env-files.ts";
import { runInWorker } from "../../sandbox/threads.ts";
import type { TextFile } from "../../source/files.ts";
import { GENERATED_FOLDERS } from "../../source/git.ts";
import { checkLimits, refusal, tooManyFiles } from "../refusal.ts";
import type findIgnored from "./ignored.ts";
import { describeIgnored, misencodedRules, variablesIn } from "./left-out.ts";

const UTF8_NAMES_FLAG = 0x800;
const DEFLATE64 = 9;
const MAX_TEXTS_READ = 200;
/** Ignored files are known only after listing, so the listing has its own, looser limit. */
const MAX_LISTED_FILES = 4 * MAX_PROJECT_FILES;
const MAX_SETTINGS_FILE_BYTES = 256 * 1024;

const NOT_THE_PROJECT = new Set([...GENERATED_FOLDERS, ".git", "__macosx", ".ds_store", "thumbs.db"]);
/** Tools load these in this order, and later files win. */
const ENV_FILES = [".env", ".env.development", ".env.local", ".env.development.local"];

export type ZipItem = { path: string; entry: Entry };

function namesOf(entry: Entry): string[] {
  // macOS writes UTF-8 names without setting the flag, and decomposes accents where source code does not.
  const flags = entry.generalPurposeBitFlag | (isUtf8(entry.fileNameRaw) ? UTF8_NAMES_FLAG : 0);
  const path = getFileNameLowLevel(flags, entry.fileNameRaw, entry.extraFields, false).normalize("NFC");
  const names = path.split("/").filter((name) => name !== "" && name !== ".");
  if (/^(\/|[a-z]:)./i.test(path) || names.includes("..") || path.includes("\0")) {
    throw refusal(`The zip holds a path that leads out of the project: ${path}`);
  }
  return path.endsWith("/") ? [] : names;
}

export async function* contentOf(zip: ZipFile, { path, entry }: ZipItem) {
  if (!entry.canDecodeFileData()) {
    const method =
      entry.compressionMethod === DEFLATE64 ? "Deflate64, which Windows uses for large folders" : "an unusual method";
    throw refusal(
      `The zip is compressed with ${method}. Zip the project without node_modules, or with Deflate in a tool such as 7-Zip.`,
    );
  }
  let checksum = 0;
  for await (const chunk of await zip.openReadStreamPromise(entry)) {
    checksum = crc32(chunk, checksum);
    yield chunk;
  }
  if (checksum !== entry.crc32) throw new Error(`${path} does not match its checksum`);
}

async function textsOf(zip: ZipFile, items: ZipItem[]): Promise<TextFile[]> {
  const texts = [];
  for (const item of items.filter(({ entry }) => entry.uncompressedSize <= MAX_SETTINGS_FILE_BYTES))
    texts.push({
      path: item.path,
      content: decodeBuffer(await buffer(contentOf(zip, item)), { defaultEncoding: "UTF-8" }),
    });
  return texts;
}

/** Strips the single top-level folder in which most zips hold the project. */
function unwrap(items: ZipItem[]): { items: ZipItem[]; folder?: string | undefined } {
  const folder = items[0]?.path.split("/")[0];
  const wrapper = `${folder}/`;
  if (items.length === 0 || !items.every(({ path }) => path.startsWith(wrapper))) return { items };
  return { folder, items: items.map(({ path, entry }) => ({ path: path.slice(wrapper.length), entry })) };
}

async function packageName(zip: ZipFile, items: ZipItem[]) {
  const [manifest] = await textsOf(
    zip,
    items.filter(({ path }) => path === "package.json"),
  );
  return manifest && parseManifest(manifest.content)?.name?.replace(/^@[^/]*\//, "");
}

async function ignoredAmong(rules: TextFile[], items: ZipItem[], signal: AbortSignal): Promise<Set<string>> {
  if (rules.length === 0) return new Set();
  const input = { rules, paths: items.map(({ path }) => path) };
  return new Set(await runInWorker<typeof findIgnored>(import.meta.resolve("./ignored.ts"), input, { signal }));
}

/** Returns the files that a clone would have, the variables of its private .env files, and notices about the rest. */
export async function listProject(zip: ZipFile, signal: AbortSignal) {
  const byPath = new Map<string, Entry>();
  for await (const entry of zip.eachEntry()) {
    const names = namesOf(entry);
    if (names.length === 0 || names.some((name) => NOT_THE_PROJECT.has(name.toLowerCase()))) continue;
    if (entry.isEncrypted()) throw refusal("The zip is protected by a password. Make one without, and import that.");
    if (byPath.set(names.join("/"), entry).size > MAX_LISTED_FILES) throw tooManyFiles();
  }
  const { items: all, folder } = unwrap([...byPath].map(([path, entry]) => ({ path, entry })));
  const rules = await textsOf(
    zip,
    all.filter(({ path }) => posix.basename(path) === ".gitignore"),
  );
  const ignored = await ignoredAmong(rules, all, signal);
  const envRank = ({ path }: ZipItem) => ENV_FILES.indexOf(posix.basename(path));
  // A rule such as ".env*" also matches the example, which a team commits all the same.
  const isPrivate = ({ path }: ZipItem) =>
    (ignored.has(path) && !isEnvExample(path)) || /(^|\/)\.env(\.\w+)?\.local$/.test(path);
  const { kept = [], left = [] } = Object.groupBy(all, (item) => (isPrivate(item) ? "left" : "kept"));
  checkLimits(kept.map(({ entry }) => entry.uncompressedSize));

  const envFiles = left.filter((item) => envRank(item) >= 0).sort((a, b) => envRank(a) - envRank(b));
  const { variables, notices } = variablesIn(await textsOf(zip, envFiles.slice(0, MAX_TEXTS_READ)));
  const dropped = left.filter((item) => envRank(item) < 0).map(({ path }) => path);
  const pages = dropped.length > 0 ? kept.filter(({ path }) => /\.html?$/i.test(path)).slice(0, MAX_TEXTS_READ) : [];
  notices.push(...misencodedRules(rules), ...describeIgnored(dropped, await textsOf(zip, pages)));
  return { items: kept, variables, notices, name: (await packageName(zip, kept)) || folder };
}
