/** From this many siblings on, they are one page with different data. */
const MIN_FAMILY = 3;
const ID = /\d{2}|^\d+$/;

const segmentsOf = (path: string) =>
  path
    .replace(/^\/#!?/, "")
    .replace(/\?.*/, "")
    .split("/")
    .filter(Boolean);

/** Returns a function that gives a path's route, such as `/listings/*`, going by the paths that the app links to. */
export function routesAmong(paths: Iterable<string>): (path: string) => string {
  const siblings = new Map<string, Set<string>>();
  const masked = (segments: string[], at: number) => segments.with(at, "*").join("/");
  for (const segments of [...paths].map(segmentsOf)) {
    for (const [at, segment] of segments.entries())
      siblings.set(masked(segments, at), (siblings.get(masked(segments, at)) ?? new Set()).add(segment));
  }
  return (path) => {
    const segments = segmentsOf(path);
    // Only a plural holds many of one kind: /settings/team and /docs/start are pages of their own.
    const isOneOfMany = (at: number) =>
      at > 0 &&
      !/^(settings|docs|admin|account|app|reports|[a-z]{2})$/.test(segments[at - 1] ?? "") &&
      (siblings.get(masked(segments, at))?.size ?? 0) >= MIN_FAMILY;
    const isFixed = (segment: string) => /^(new|create|edit|add)$/.test(segment);
    return `/${segments.map((segment, at) => (!isFixed(segment) && (ID.test(segment) || isOneOfMany(at)) ? "*" : segment)).join("/")}`;
  };
}

/** "the home page", "a listing's page", or the path itself. */
export function nameOfPage(path: string, route: string): string {
  if (/^\/(index\.html?)?$/.test(route)) return "the home page";
  const plural = /\/([a-z-]+s)\/\*$/.exec(route)?.[1];
  if (!plural) return path.replace(/\?.*/, "");
  const thing = plural
    .replaceAll("-", " ")
    .replace(/ies$/, "y")
    .replace(/(?<=ss|x|ch|sh)es$|(?<!s)s$/, "");
  return `${/^(?!us|uni)[aeiou]/.test(thing) ? "an" : "a"} ${thing}'s page`;
}

/** Returns "the basket page" for /basket, for those who do not read addresses. */
export function pageInWords(path: string): string {
  const name = nameOfPage(path, routesAmong([])(path));
  const last = /([a-z][a-z_-]*)(\.html?)?\/?$/i.exec(name)?.[1];
  return name.startsWith("/") && last ? `the ${last.replace(/[-_]/g, " ")} page` : name;
}

/** Returns the page that a file is by its place alone. A server's other routes may act on a GET, so none is guessed. */
export function pageOfFile(path: string): string | undefined {
  const [, route] =
    /(?:^|\/)(?:app|routes)((?:\/.*)?)\/\+?page(?:\.server)?\.\w+$/.exec(path) ??
    /(?:^|\/)pages(\/(?!api\/)[a-z\d/-]+)\.(?:astro|vue|[jt]sx)$/.exec(path) ??
    [];
  const page = route?.replace(/\/\([^/]*\)|\/index$/g, "");
  return page === undefined || /[[$@]/.test(page) ? undefined : page || "/";
}

/** `HostPage.tsx` is likely to draw `/host`. This only says which link to open first. */
export function isNamedAfter(file: string, link: string): boolean {
  const word = /^\/([a-z]{3,}?)s?(?![a-z])/i.exec(link)?.[1]?.toLowerCase();
  return (
    word !== undefined &&
    file
      .toLowerCase()
      .split("/")
      .slice(-2)
      .some((name) => name.startsWith(word))
  );
}
