import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import type { ChangeText, ChangeToShare } from "../../worker/protocol/api/review.ts";
import { MAX_MESSAGE_CHARS } from "../../worker/protocol/common/limits.ts";
import { versionsApi } from "../lib/api/versions.ts";
import { errorText } from "../lib/api-error.ts";
import { queryClient } from "../lib/query-client.ts";
import { Badge } from "../ui/badge.tsx";
import { Checkbox } from "../ui/checkbox.tsx";
import { TextAreaField } from "../ui/field.tsx";
import { Notice } from "../ui/notice.tsx";
import { VerdictLine } from "../ui/verdict-line.tsx";
import { changesToShareQuery, reviewScope, sharingApi } from "./review-api.ts";

function ChangeItem({ sessionId, change }: { sessionId: string; change: ChangeToShare }) {
  const { version_id, verdict, pictures, is_new, title, corrects } = change;
  const [edits, setEdits] = useState<ChangeText>({});
  const { summary = change.summary, is_shown = change.is_shown } = edits;
  const save = useMutation({
    scope: reviewScope(sessionId),
    mutationFn: (text: ChangeText) => sharingApi.chooseText(sessionId, version_id, text),
    onSuccess: (changes) => queryClient.setQueryData(changesToShareQuery(sessionId).queryKey, changes),
    onError: () => setEdits(({ summary }) => ({ summary })),
  });
  // The text is saved too, so that showing a change never reveals words that were just replaced.
  const saveWith = (more: ChangeText = {}) => save.mutate({ summary: edits.summary, ...more });

  return (
    <li className="space-y-2 p-3">
      <div className="flex items-center justify-between gap-2">
        <Checkbox
          label={`Show version ${version_id}`}
          hint={corrects ? `It is shown as part of version ${corrects}'s change.` : title}
          checked={is_shown}
          onChecked={(checked) => {
            setEdits({ ...edits, is_shown: checked });
            saveWith({ is_shown: checked });
          }}
        />
        {is_new && <Badge tone="accent">New</Badge>}
      </div>
      <div className="[&_label]:sr-only">
        <TextAreaField
          label={`Text of version ${version_id}`}
          rows={2}
          maxLength={MAX_MESSAGE_CHARS}
          className={is_shown ? "field-sizing-content" : "field-sizing-content text-muted"}
          value={summary}
          onValue={(text) => setEdits({ ...edits, summary: text })}
          onBlur={() => summary !== change.summary && saveWith()}
        />
      </div>
      {save.error && <Notice>{errorText(save.error, "That was not saved. Please try again.")}</Notice>}
      {verdict && <VerdictLine verdict={verdict} reply={is_shown ? summary : ""} />}
      <div className="flex flex-wrap gap-1.5 empty:hidden">
        {pictures.map(({ path, after }) => (
          <img
            key={after}
            src={versionsApi.pictureUrl(sessionId, version_id, after)}
            alt={`${path} in version ${version_id}`}
            loading="lazy"
            className="h-12 w-20 rounded border object-cover object-top"
          />
        ))}
      </div>
    </li>
  );
}

/** Lists each change as reviewers see it, newest first. */
export function ChangeTexts({ sessionId, changes }: { sessionId: string; changes: ChangeToShare[] }) {
  if (changes.length === 0) return null;
  return (
    <section aria-label="Changes that reviewers see" className="space-y-1.5">
      <h3 className="font-medium">Changes</h3>
      <p className="text-xs text-muted">
        Each text starts as the reply in your chat. Of a hidden change, reviewers get neither text nor pictures, though
        they see it in the app. A later one stays hidden until you show it here.
      </p>
      <ol className="max-h-72 divide-y overflow-y-auto rounded-xl border">
        {changes.toReversed().map((change) => (
          <ChangeItem key={change.version_id} sessionId={sessionId} change={change} />
        ))}
      </ol>
    </section>
  );
}
