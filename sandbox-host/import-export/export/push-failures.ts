import { AppError } from "../../../worker/protocol/common/errors.ts";
import { refusedByOrganisation } from "../refusal.ts";

const MAX_QUOTED_CHARS = 500;

const BY_A_RULE = /GH006|GH013|protected branch|rule violations|hook declined/i;

const CAUSES: [RegExp, (branch: string) => string][] = [
  [/GH013[\s\S]*secret/i, () => "GitHub found a secret in the files and refused them. Take it out, then export again."],
  [/GH001/, () => "One of the files is larger than GitHub allows."],
  [
    /workflow.* (scope|permission)/i,
    () => "The token may not change workflow files. Connect one with the workflow scope, or the Workflows permission.",
  ],
  [
    /non-fast-forward|fetch first|cannot lock ref|failed to update ref/i,
    (branch) => `Someone pushed to ${branch} just now. Export again, and their work is kept.`,
  ],
  [/error: 429|rate limit/i, () => "GitHub's rate limit is reached. Export again in a few minutes."],
];

const DENIED = /error: 40[134]|denied|not granted|not found|Authentication failed|could not read Username/i;

/** Extracts the violated rule. A ruleset lists its rules with dashes, while a protected branch or hook writes prose. */
function ruleIn(errors: string): string {
  const lines = [...errors.matchAll(/^remote: *(\S.*?) *$/gm)].map(([, line = ""]) => line);
  const listed = lines.filter((line) => line.startsWith("- ")).map((line) => line.slice(2));
  return (listed.length > 0 ? listed : lines).join(" ").slice(0, MAX_QUOTED_CHARS).toWellFormed();
}

export const demandsSignatures = (errors: string) => /must have (verified|valid) signatures/i.test(errors);

/** Explains why a new branch's name was refused, or returns undefined if another name would not help. */
export function whyNameIsRefused(errors: string, branch: string): string | undefined {
  if (/cannot lock ref.*exists|directory file conflict/.test(errors))
    return `The name ${branch} clashes with another branch, as one cannot be a folder of the other. Choose another name.`;
  const rule = ruleIn(errors);
  if (!BY_A_RULE.test(errors) || CAUSES.some(([cause]) => cause.test(errors)) || !/branch|\bref\b|creat/i.test(rule))
    return undefined;
  return `The repository does not allow the branch ${branch}: “${rule}” Choose another name.`;
}

function causeOf(errors: string, branch: string): string {
  const known = refusedByOrganisation(errors) ?? CAUSES.find(([pattern]) => pattern.test(errors))?.[1](branch);
  if (known) return known;
  if (BY_A_RULE.test(errors))
    return `The branch ${branch} is protected, so GitHub refused the push: “${ruleIn(errors)}” Ask its admin to allow it.`;
  if (DENIED.test(errors))
    return "The token may not write to this repository. Connect one with the Contents permission, read and write.";
  return `The push failed: ${errors.slice(-MAX_QUOTED_CHARS).toWellFormed()}\n`;
}

export const explainPush = (errors: string, branch: string) =>
  new AppError("upstream_failed", `${causeOf(errors, branch)} Nothing was lost.`);
