import { AppError } from "../protocol/common/errors.ts";
import { isLoopback } from "../protocol/common/settings.ts";

type GitAddress = {
  /** The URL has no credentials, query or trailing slash. */
  url: string;
  /** These segments followed `/tree/`: a branch, then a folder. Both may hold slashes, so only the remote can tell. */
  treePath: string[];
  token?: string;
};

const refuse = (why: string) => new AppError("invalid_input", `git_url: ${why}`);

function toWebAddress(pasted: string, gitHubSite: string): string {
  const typed = pasted
    .replace(/^git clone\s+/i, "")
    .replace(/^["'<]|["'>]$/g, "")
    .replace(/^git\+/, "");
  const ssh = /^ssh:\/\/(?:[^@/]+@)?([^:/]+)(?::\d+)?\/(.+)$/.exec(typed) ?? /^[\w.-]+@([^:/]+):\/?(.+)$/.exec(typed);
  if (ssh) return `https://${ssh[1]}/${ssh[2]}`;
  if (typed.includes("://")) return typed.replace(/^git:/, "https:");
  if (/^[\w-]+\/[\w.-]+\/?$/.test(typed) && !typed.startsWith("localhost/")) return `${gitHubSite}/${typed}`;
  if (/^[/.~]/.test(typed)) throw refuse("That is a folder on a computer. Zip it, and import the zip.");
  return `${isLoopback(URL.parse(`http://${typed}`)?.hostname ?? "") ? "http" : "https"}://${typed}`;
}

function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    throw refuse("The address has a stray % sign.");
  }
}

/** Returns the index of the segment at which the repository's path ends, in a link to one of its pages. */
function pageStart({ hostname, origin }: URL, segments: string[], gitHubSite: string): number {
  if (origin === gitHubSite || ["github.com", "bitbucket.org"].includes(hostname)) return 2;
  const isPage = (name: string, index: number) => ["tree", "blob"].includes(name) && index < segments.length - 1;
  const found = [segments.indexOf("-"), segments.findIndex((name, index) => index > 1 && isPage(name, index))];
  return found.find((index) => index > 0) ?? (isPage(segments[1] ?? "", 1) ? 1 : segments.length);
}

/** Parses an address as people paste it. SSH forms become HTTPS, since a token is the only credential that we take. */
export function parseGitAddress(pasted: string, gitHubSite: string): GitAddress {
  const url = URL.parse(toWebAddress(pasted.trim(), gitHubSite));
  if (!url || !["http:", "https:"].includes(url.protocol)) {
    throw refuse(`Enter a repository's address, such as ${gitHubSite}/company/app.`);
  }
  url.hostname = url.hostname.replace(/^www\.(?=github\.com$|gitlab\.com$)/, "");
  const segments = url.pathname.split("/").filter(Boolean);
  if (segments.length === 0) throw refuse("The address names a site, but no repository on it.");

  const start = pageStart(url, segments, gitHubSite);
  const [page = "", ...rest] = segments.slice(segments[start] === "-" ? start + 1 : start);
  const treePath = { tree: rest, src: rest, blob: rest.slice(0, -1) }[page];
  return {
    url: `${url.origin}/${segments.slice(0, start).join("/")}`,
    treePath: Array.isArray(treePath) ? treePath.map(decode) : [],
    token: url.password ? `${decode(url.username)}:${decode(url.password)}` : undefined,
  };
}
