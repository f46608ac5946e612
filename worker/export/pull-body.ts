const START = "<!-- reshape:start. Each export rewrites this part, and nothing else. -->";
const END = "<!-- reshape:end -->";
const OURS = /<!-- reshape:start\b[\s\S]*?<!-- reshape:end -->/;

/** A description with no marks, as format 1 wrote it. */
const UNMARKED =
  /These changes were made and previewed in reshape\. Each export writes this description anew\.(\s+They build on .*)?(\s+## (What was asked|What changed|What was checked|Reviewers' comments)(\s+- (?!\[).*)*)*/;

const HEADING = /^#{1,6}\s.*$/gm;
const ASKS_FOR_DESCRIPTION = /descri|summary|overview|what|why|purpose|motivation|context/i;

/** The user's Markdown is theirs to write, but must not hide the facts after it, or end our part. */
function contained(markdown: string): string {
  const text = markdown.replace(/<(?=[a-z/!?])/gi, "&lt;").trim();
  let open: string | undefined;
  for (const [, fence = "", rest = ""] of text.matchAll(/^ {0,3}(`{3,}|~{3,})(.*)$/gm)) {
    if (!open) open = fence.startsWith("`") && rest.includes("`") ? undefined : fence;
    else if (fence.startsWith(open) && !rest.trim()) open = undefined;
  }
  return open ? `${text}\n${open}` : text;
}

export const ourPart = (description: string, facts: string) =>
  [START, contained(description), facts, "<sub>Made and previewed in reshape.</sub>", END].filter(Boolean).join("\n\n");

/** Under the template's heading for a description, or else above it all. */
export function intoTemplate(template: string, ours: string): string {
  const visible = template.replace(/<!--[\s\S]*?(-->|$)/g, (comment) => " ".repeat(comment.length));
  const heading = visible.matchAll(HEADING).find(([line]) => ASKS_FOR_DESCRIPTION.test(line));
  const at = heading ? heading.index + heading[0].trimEnd().length : 0;
  return [template.slice(0, at), ours, template.slice(at).trim()].filter(Boolean).join("\n\n");
}

/** All that engineers wrote or ticked outside our part stays as it is. */
export function intoBody(body: string, ours: string): string {
  const place = [OURS, UNMARKED].find((pattern) => pattern.test(body));
  return place ? body.replace(place, () => ours) : `${body}\n\n${ours}`.trimStart();
}
