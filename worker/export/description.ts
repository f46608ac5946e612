import type { PullProse } from "../protocol/api/pull-request.ts";
import { type Comment, type Decision, decisionText, signature, versionsLabel } from "../protocol/api/review.ts";
import { checklistLines, hasPassed, verdictText } from "../protocol/common/verdict-text.ts";
import type { ChangeFacts } from "../protocol/host/exports.ts";
import type { Step } from "../protocol/page/views.ts";
import type { OfferedChange } from "./outgoing.ts";
import { plainMarkdown } from "./plain-text.ts";

/** At these sizes, the prose fits the editable text, and the facts still fit GitHub's limit. */
const MAX_SECTION_CHARS = 3_600;
const MAX_CHECKS_CHARS = 11_000;
const MAX_QUOTE_CHARS = 1_000;
const MAX_NAME_CHARS = 200;
/** A later request with fewer words is a follow-up, such as "a bit bigger". */
const WORDS_OF_A_PURPOSE = 7;

type Facts = Pick<ChangeFacts, "files" | "fileCount" | "packages" | "variables" | "migrations"> & {
  changes: OfferedChange[];
  versionId: number;
  comments: Comment[];
  decisions: Decision[];
  /** These sentences describe the project's own checks. */
  checks: { passed: string[]; others: string[] };
  /** This names the imported branch if the pull request targets a different one. */
  otherBranch?: string | undefined;
  hasEarlierTeamWork?: boolean;
  reviewUrl?: string | undefined;
};

const name = (text: string) => plainMarkdown(text, MAX_NAME_CHARS);
const quote = (text: string) => plainMarkdown(text, MAX_QUOTE_CHARS);
const joined = (parts: (string | false | undefined)[]) => parts.filter(Boolean).join("\n\n");

function section(
  heading: string,
  items: string[],
  { total = items.length, isNumbered = false, room = MAX_SECTION_CHARS } = {},
): string {
  if (total === 0) return "";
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
export function proseFrom(changes: OfferedChange[], introduction: string, draft?: PullProse): string {
  const added = changes.filter(({ isRevert }) => !isRevert);
  const requests = added.flatMap(({ versions }) => versions[0]?.request ?? []);
  const purposes = requests.filter((text, at) => at === 0 || text.split(/\s+/).length >= WORDS_OF_A_PURPOSE);
  const ways = added
    .flatMap(({ versions }) => versions.find(({ view }) => view)?.view ?? [])
    .map(({ path, steps }) => [`Open ${path}`, ...steps.map(stepText)].join(", "));
  const why = draft?.why || introduction;
  return joined([
    why
      ? `### Why\n\n${plainMarkdown(why, 1.5 * MAX_QUOTE_CHARS)}`
      : section(
          "Why",
          purposes.map((text) => `Asked for: “${quote(text)}”`),
        ),
    section(
      "What changed",
      changes.map(({ title }) => quote(title)),
    ),
    section("In the code", (draft?.what ?? []).map(quote)),
    section("Steps to try it", (draft?.steps.length ? draft.steps : [...new Set(ways)]).map(quote), {
      isNumbered: true,
    }),
  ]);
}

function describeVerdict({ versions, title, verdict }: OfferedChange): string {
  const which = `${versionsLabel(versions.map(({ id }) => id))}, ${name(title)}`;
  if (!verdict) return `${which}: No check is on record`;
  const { headline, summary, detail } = verdictText(verdict);
  const items = [...checklistLines(verdict), ...(detail ? [`Details: ${detail}`] : [])];
  const line = `${which}: ${headline}${summary && ` · ${quote(summary)}`}`;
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
  const { changes, versionId, files, fileCount, comments, decisions, checks, otherBranch, reviewUrl } = facts;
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
    facts.hasEarlierTeamWork && "This also holds what engineers had added to an earlier pull request.",
    reviewUrl && `[Watch each test, and try the app](${reviewUrl}). It shows the session as it is now.`,
    section("Packages, variables and migrations", orNone(needs, "None found in the diff")),
    section("What was checked", orNone([...checks.passed.map(quote), ...verdicts(true)], "Nothing in full"), {
      room: MAX_CHECKS_CHARS,
    }),
    section("What was not checked, or failed", [...checks.others.map(quote), ...verdicts(false)], {
      room: MAX_CHECKS_CHARS,
    }),
    section("Review", orNone([...decided, ...comments.map(describeComment)], "No reviewer has commented or decided")),
    section(
      "Files",
      files.map(({ path, kind }) => `${name(path)} (${kind})`),
      { total: fileCount },
    ),
  ]);
}
