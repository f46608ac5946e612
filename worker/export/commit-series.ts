import { withoutMarks } from "../protocol/api/messages.ts";
import type { PullProse } from "../protocol/api/pull-request.ts";
import type { Author } from "../protocol/api/team.ts";
import { type ChangeFacts, type CommitAuthor, MAX_COMMITS, type Series } from "../protocol/host/exports.ts";
import { deltasOf, type Step } from "./outgoing.ts";
import { plainBody, plainTitle } from "./plain-text.ts";

const MAX_TITLES_IN_COMMIT = 30;
const MAX_PARAGRAPHS = 6;
const MAX_SLUG_CHARS = 40;

type Conventions = ChangeFacts["conventions"];

/** Guests and demo accounts have no email address. Angle brackets would end a name early in a commit trailer. */
const asCommitAuthor = ({ name, email = "guest@example.invalid" }: Author): CommitAuthor => ({
  name: name.replace(/[<>]/g, ""),
  email,
});

export const coAuthorLine = ({ name, email }: CommitAuthor) => `Co-authored-by: ${name} <${email}>`;

/** Names a step's commit for Codex, whose message for it then lasts as long as the step is the same. */
export const commitKey = ({ versions, isRevert }: Step) =>
  `${isRevert ? "revert " : ""}${versions.map(({ id }) => id).join("+")}`;

/** Gives a title the form of Conventional Commits, if the repository uses those. */
export function inConvention(title: string, { isConventional }: Conventions): string {
  if (!isConventional || /^\w+(\([^)]*\))?!?: /.test(title)) return title;
  const [, verb = "feat", rest = title] = /^(Fix|Revert) (.*)/.exec(title) ?? [];
  return `${verb.toLowerCase()}: ${rest.replace(/^\p{Lu}(?!\p{Lu})/u, (first) => first.toLowerCase())}`;
}

export function branchFor(title: string, { branchPrefix }: Conventions): string | undefined {
  const words = title.replace(/^\w+(\([^)]*\))?!?: |, and \d+ more changes?$/g, "").normalize("NFD");
  const slug = (words.replace(/\p{M}|['’]/gu, "").match(/[a-z\d]+/gi) ?? []).join("-").toLowerCase();
  const short = slug.length > MAX_SLUG_CHARS ? slug.slice(0, MAX_SLUG_CHARS + 1).replace(/-[^-]*$/, "") : slug;
  return branchPrefix && short ? branchPrefix + short : undefined;
}

export function titleOf(changes: { title: string }[]): string {
  const [first, ...rest] = changes;
  const more = rest.length > 0 ? `, and ${rest.length} more ${rest.length === 1 ? "change" : "changes"}` : "";
  return plainTitle(first?.title ?? "Bring in the repository's latest commits") + more;
}

/** The exporter's own changes, and those of authors with no email, are credited to the exporter's identity. */
function creditsOf(steps: Step[], exporter: Author) {
  const all = steps
    .flatMap(({ versions, isRevert }) => (isRevert ? [undefined] : versions.map(({ author }) => author)))
    .map((author) => (author?.email && author.id !== exporter.id ? author : exporter));
  const [first = exporter, ...others] = new Map(all.map((author) => [author.id, author])).values();
  return { author: asCommitAuthor(first), trailers: others.map(asCommitAuthor).map(coAuthorLine).join("\n") };
}

function paragraphsOf({ versions, isRevert }: Step): string[] {
  if (isRevert) return ["This is no longer wanted here, so it is taken out again."];
  const tests = versions.flatMap((version) => version.tests?.added ?? []);
  const retired = versions.flatMap((version) => version.tests?.retired ?? []);
  const titles = tests.filter(({ id }) => !retired.includes(id)).map(({ title }) => `“${title}”`);
  return [
    ...versions.map(({ summary, subject }) => withoutMarks(summary || subject)).slice(0, MAX_PARAGRAPHS),
    ...(titles.length > 0 ? [`Its acceptance tests are ${new Intl.ListFormat("en-GB").format(titles)}.`] : []),
  ];
}

type Wording = {
  exporter: Author;
  conventions: Conventions;
  messages: PullProse["commits"];
  /** This is the subject if there is only one commit. */
  title: string | undefined;
  at: number;
};

/** Words one commit for each step. */
export function seriesOf(steps: Step[], { exporter, conventions, messages, title, at }: Wording): Series {
  const stamp = (some: Step[], subject: string, body: string) => {
    const { author, trailers } = creditsOf(some, exporter);
    return { author, subject, body: [body, trailers].join("\n\n").trim(), at };
  };
  const commits = steps.map((step) => {
    const written = messages[commitKey(step)];
    const subject = written?.subject ? plainTitle(written.subject) : inConvention(plainTitle(step.title), conventions);
    const body = plainBody(written?.body ? written.body.split(/\n\s*\n/) : paragraphsOf(step));
    return { ...stamp([step], (steps.length === 1 && title) || subject, body), deltas: deltasOf(step) };
  });
  const list = commits.slice(0, MAX_TITLES_IN_COMMIT).map(({ subject }) => `* ${subject}`);
  return {
    commits: commits.length > MAX_COMMITS ? [] : commits,
    whole: stamp(steps, title ?? inConvention(titleOf(steps), conventions), list.join("\n")),
    rest: `${conventions.isConventional ? "chore: b" : "B"}ring in work that belongs to no single change`,
  };
}
