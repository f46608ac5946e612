import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { MAX_COMMENT_CHARS } from "../../worker/protocol/api/review.ts";
import { errorText } from "../lib/api-error.ts";
import { Button } from "../ui/button.tsx";
import { Checkbox } from "../ui/checkbox.tsx";
import { TextAreaField } from "../ui/field.tsx";
import { Form } from "../ui/form.tsx";
import { draftOf } from "./replies.tsx";
import { refetchComments, sharingApi } from "./review-api.ts";

export function CommentBox({ sessionId, pagePath }: { sessionId: string; pagePath(): string | undefined }) {
  const [draft, setDraft] = useState(() => draftOf(""));
  const [forReviewers, setForReviewers] = useState(false);
  const send = useMutation({
    mutationFn: () =>
      sharingApi.comment(sessionId, { ...draft, page_path: pagePath() ?? "/", for_reviewers: forReviewers }),
    onSuccess() {
      setDraft(draftOf(""));
      setForReviewers(false);
      return refetchComments(sessionId);
    },
  });
  return (
    <div className="*:gap-2">
      <Form
        error={send.error && errorText(send.error, "Your comment was not sent. Please try again.")}
        onSubmit={send.mutate}
      >
        <TextAreaField
          label="Comment on this page"
          rows={2}
          maxLength={MAX_COMMENT_CHARS}
          className="resize-none"
          readOnly={send.isPending}
          value={draft.text}
          onValue={(text) => setDraft(draftOf(text))}
        />
        <Checkbox
          label="Show it to reviewers too"
          hint={forReviewers ? "Anyone with the review link can read it, and a pull request quotes it." : undefined}
          checked={forReviewers}
          onChecked={setForReviewers}
        />
        <div className="flex items-center justify-between gap-2">
          <p role="status" className="text-xs text-muted">
            {send.isSuccess &&
              !draft.text &&
              (send.data.team_only
                ? "Sent. Only the team sees it, under Comments."
                : "Sent. The team and reviewers see it.")}
          </p>
          <Button type="submit" size="sm" variant="primary" busy={send.isPending} disabled={!draft.text.trim()}>
            Comment
          </Button>
        </div>
      </Form>
    </div>
  );
}
