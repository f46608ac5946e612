import type { MessageAction } from "../protocol/api/messages.ts";
import type { Verdict } from "../protocol/api/verdicts.ts";
import { fixRequest } from "../protocol/common/fix-request.ts";
import { displayStatus, verdictText } from "../protocol/common/verdict-text.ts";

/** This keeps the "Fix it" request well within a message's limit. */
const MAX_QUOTED_CHARS = 2_000;

const ENDINGS: Record<Verdict["status"], string> = {
  passed: "passed the check.",
  partial: "could be checked only in part.",
  not_checked: "could not be checked.",
  broken: "failed the check. Its files were left as they are.",
};

function remedies(versionId: number, { note = "The app failed the check.", pages }: Verdict): MessageAction[] {
  const request = fixRequest([
    { path: pages[0]?.path ?? "/", message: note.slice(0, MAX_QUOTED_CHARS).toWellFormed() },
  ]);
  return [
    { type: "send", label: "Fix it", ...request, mode: "change" },
    { type: "undo", label: "Undo this change", version_id: versionId },
  ];
}

/** Returns what the chat says once a version has been checked again. */
export function describeCheck(versionId: number, verdict: Verdict) {
  const standing = displayStatus(verdict);
  const isBroken = standing === "broken";
  const content = `Version ${versionId} ${ENDINGS[standing]} ${verdictText(verdict).summary}`.trim();
  return { content, isBroken, actions: isBroken ? remedies(versionId, verdict) : undefined };
}
