import type { ChangeFacts } from "../protocol/api/export.ts";
import type { PullProse } from "../protocol/api/pull-request.ts";
import { type Comment, type Decision, decisionText, signature } from "../protocol/api/review.ts";
import { checklistLines, hasPassed, verdictText } from "../protocol/common/verdict-text.ts";
import type { Step } from "../protocol/page/views.ts";
import type { DescribedChange } from "./changes.ts";
import { plainMarkdown, plainTitle } from "./plain-text.ts";

/** At this size, three prose sections fit the editable text, and five more of facts still fit GitHub's limit. */
const MAX_SECTION_CHARS = 4_800;
const MAX_QUOTE_CHARS = 1_000;
const MAX_NAME_CHARS = 200;
const MAX_TITLES_IN_COMMIT = 30;
/** A later request with fewer words is a follow-up, such as "a bit bigger". */
const WORDS_OF_A_PURPOSE = 7;

type Facts = Pick<ChangeFacts, "files" | "fileCount" | "packages" | "variables" | "migrations"> & {
  changes: DescribedChange[];
  versionId: number;
  comments: Comment[];
  decisions: Decision[];
  /** These sentences describe the project's own checks. */
  checks: { passed: string[]; others: string[] };
  /** This names the imported branch if the pull request targets a different one. */
  otherBranch: string | undefined;
};

const name = (text: string) => plainMarkdown(text, MAX_NAME_CHARS);
const quote = (text: string) => plainMarkdown(text, MAX_QUOTE_CHARS);
const joined = (parts: (string | undefined)[]) => parts.filter(Boolean).join("\n\n");

function section(heading: string, items: string[], { total = items.length, isNumbered = false } = {}): string {
  if (total === 0) return "";
  let room = MAX_SECTION_CHARS;
  const shown = items.filter(({ length }) => {
    room -= length + "10. \n".length;
    return room >= 0;
  });
  if (shown.length < total) shown.push(`and ${total - shown.length} more`);
  return `### ${heading}\n\n${shown.map((item, at) => `${isNumbered ? `${at + 1}.` : "-"} ${item}`).join("\n")}`;
}

function stepText({ action, value, target: { label } }: Step): string {
  if (action === "press") return `press ${value === " " ? "Space" : value}`;
  return `${action === "fill" ? "fill in" : "click"} ${label ? `“${label}”` : "the element there"}`;
}

/** Writes the part of the description that the user may edit. */
export function proseFrom(changes: DescribedChange[], introduction: string, draft?: PullProse): string {
  const requests = changes.flatMap(({ request }) => request ?? []);
  const purposes = requests.filter((text, at) => at === 0 || text.split(/\s+/).length >= WORDS_OF_A_PURPOSE);
  const ways = changes.flatMap(({ view }) =>
    view ? [`Open ${view.path}`, ...view.steps.map(stepText)].join(", ") : [],
  );
  const why = draft?.why || introduction;
  return joined([
    why
      ? `### Why\n\n${plainMarkdown(why, 2 * MAX_QUOTE_CHARS)}`
      : section(
          "Why",
          purposes.map((text) => `Asked for: “${quote(text)}”`),
        ),
    section("What changed", (draft?.what.length ? draft.what : changes.map(({ title }) => title)).map(quote)),
    section("Steps to try it", (draft?.steps.length ? draft.steps : [...new Set(ways)]).map(quote), {
      isNumbered: true,
    }),
  ]);
}

function describeVerdict({ id, title, verdict }: DescribedChange): string {
  if (!verdict) return `Version ${id}, ${name(title)}: No check is on record`;
  const { headline, summary, detail } = verdictText(verdict);
  const items = [...checklistLines(verdict), ...(detail ? [`Details: ${detail}`] : [])];
  const line = `Version ${id}, ${name(title)}: ${headline}${summary && ` · ${quote(summary)}`}`;
  return [line, ...items.map(quote)].join("\n  - ");
}

function describePackage({ name: which, from, to }: Facts["packages"][number]): string {
  if (to === undefined) return `Package removed: ${name(which)}`;
  return from === undefined
    ? `New package: ${name(`${which} ${to}`)}`
    : `Package: ${name(`${which} from ${from} to ${to}`)}`;
}

function describeComment(comment: Comment): string {
  const { text, page_path, version_id, resolved, replies = [] } = comment;
  const about = `on ${name(page_path)}, version ${version_id}, ${resolved ? "resolved" : "open"}`;
  const last = replies.at(-1);
  return `${name(signature(comment))}, ${about}: ${quote(text)}${last ? ` · ${name(signature(last))} replied: ${quote(last.text)}` : ""}`;
}

/** Writes the part of the description that always comes from our records. */
export function factsText(facts: Facts): string {
  const { changes, versionId, files, fileCount, comments, decisions, checks, otherBranch } = facts;
  const verdicts = (passed: boolean) =>
    changes.filter(({ verdict }) => hasPassed(verdict) === passed).map(describeVerdict);
  const needs = [
    ...facts.migrations.map((path) => `Migration: ${name(path)}`),
    ...facts.variables.map((variable) => `New variable: ${name(variable)}`),
    ...facts.packages.map(describePackage),
  ];
  const decided = decisions.map((decision) => `${name(signature(decision))} ${decisionText(decision, versionId)}`);
  const orNone = (items: string[], none: string) => (items.length > 0 ? items : [none]);
  return joined([
    otherBranch && `This builds on the branch ${name(otherBranch)}, whose unmerged commits are part of it.`,
    section("Packages, variables and migrations", orNone(needs, "None found in the diff")),
    section("What was checked", orNone([...checks.passed.map(quote), ...verdicts(true)], "Nothing in full")),
    section("What was not checked, or failed", [...checks.others.map(quote), ...verdicts(false)]),
    section("Review", orNone([...decided, ...comments.map(describeComment)], "No reviewer has commented or decided")),
    section(
      "Files",
      files.map(({ path, kind }) => `${name(path)} (${kind})`),
      { total: fileCount },
    ),
  ]);
}

export function titleOf(changes: { title: string }[]): string {
  const [first, ...rest] = changes;
  const more = rest.length > 0 ? `, and ${rest.length} more ${rest.length === 1 ? "change" : "changes"}` : "";
  return plainTitle(first?.title ?? "Bring in the repository's latest commits") + more;
}

/** Each line has a bullet, so git cannot read one as a trailer or as the start of a patch. */
export function commitMessage(changes: { title: string }[], subject = titleOf(changes)): string {
  const list = changes.slice(0, MAX_TITLES_IN_COMMIT).map(({ title }) => `* ${plainTitle(title)}`);
  return changes.length > 1 ? `${subject}\n\n${list.join("\n")}` : subject;
}
