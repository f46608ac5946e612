import type { Nodes } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";

const START = "<!-- reshape:start. Each export rewrites this part, and nothing else. -->";
const END = "<!-- reshape:end -->";
const OURS = /<!-- reshape:start\b[\s\S]*?<!-- reshape:end -->/;

/** Matches a description without markers, as format 1 wrote it. */
const UNMARKED =
  /These changes were made and previewed in reshape\. Each export writes this description anew\.(\s+They build on .*)?(\s+## (What was asked|What changed|What was checked|Reviewers' comments)(\s+- (?!\[).*)*)*/;

const HEADING = /^#{1,6}\s.*$/gm;
const ASKS_FOR_DESCRIPTION = /descri|summary|overview|what|why|purpose|motivation|context/i;

/** Without these, the text parses as it will once its tags are escaped. */
const WITHOUT_HTML = { extensions: [{ disable: { null: ["htmlFlow", "htmlText", "autolink"] } }] };

const codeIn = (node: Nodes): Nodes[] =>
  node.type === "code" || node.type === "inlineCode" ? [node] : "children" in node ? node.children.flatMap(codeIn) : [];

/** In code, and after a backslash, a tag is text already. */
function withoutHtml(markdown: string): string {
  const isCode = new Uint8Array(markdown.length);
  for (const { position } of codeIn(fromMarkdown(markdown, WITHOUT_HTML)))
    isCode.fill(1, position?.start.offset, position?.end.offset);
  return markdown
    .replace(/\\.|<(?=[a-z/!?])/gi, (found, at: number) => (found === "<" && !isCode[at] ? "&lt;" : found))
    .replaceAll("<!-- reshape:", "<!--\u200b reshape:");
}

/** Escapes HTML and closes an open code fence, so the user's Markdown cannot hide the facts or end our section. */
function contained(markdown: string): string {
  const text = withoutHtml(markdown.trim());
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
