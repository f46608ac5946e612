const START = "<!-- reshape:start. Each export rewrites this part, and nothing else. -->";
const END = "<!-- reshape:end -->";
const OURS = /<!-- reshape:start\b[\s\S]*?<!-- reshape:end -->/;

/** Matches a description without markers, as format 1 wrote it. */
const UNMARKED =
  /These changes were made and previewed in reshape\. Each export writes this description anew\.(\s+They build on .*)?(\s+## (What was asked|What changed|What was checked|Reviewers' comments)(\s+- (?!\[).*)*)*/;

const HEADING = /^#{1,6}\s.*$/gm;
const ASKS_FOR_DESCRIPTION = /descri|summary|overview|what|why|purpose|motivation|context/i;

/** Escapes HTML and closes an open code fence, so the user's Markdown cannot hide the facts or end our section. */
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

/** Puts our section under the template's description heading, or at the top if it has none. */
export function intoTemplate(template: string, ours: string): string {
  const visible = template.replace(/<!--[\s\S]*?(-->|$)/g, (comment) => " ".repeat(comment.length));
  const heading = visible.matchAll(HEADING).find(([line]) => ASKS_FOR_DESCRIPTION.test(line));
  const at = heading ? heading.index + heading[0].trimEnd().length : 0;
  return [template.slice(0, at), ours, template.slice(at).trim()].filter(Boolean).join("\n\n");
}

/** Replaces only our section, so that whatever engineers wrote or ticked outside it stays. */
export function intoBody(body: string, ours: string): string {
  const place = [OURS, UNMARKED].find((pattern) => pattern.test(body));
  return place ? body.replace(place, () => ours) : `${body}\n\n${ours}`.trimStart();
}
