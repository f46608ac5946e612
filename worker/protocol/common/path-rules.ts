/** Only `*` is special, since routers put brackets in real folder names. */
function asPattern(path: string): string {
  const wild = path
    .replace(/^\/|\/$/g, "")
    .replace(/\*{2,}\/|\*+|[$()+.?[\\\]^{|}]/g, (part) =>
      part.startsWith("*") ? (part.endsWith("/") ? "(?:.*/)?" : "[^/]*") : `\\${part}`,
    );
  return `${path.startsWith("/") ? "^" : "(?:^|/)"}${wild || ".*"}(?:/|$)`;
}

/** Returns a test of whether a file falls under any of the protected paths, ignoring case. */
export function coveredBy(protectedPaths: string[]): (file: string) => boolean {
  const rules = protectedPaths.map((path) => new RegExp(asPattern(path), "i"));
  return (file) => rules.some((rule) => rule.test(file.normalize("NFC")));
}
