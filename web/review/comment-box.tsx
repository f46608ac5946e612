import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { MAX_COMMENT_CHARS } from "../../worker/protocol/review.ts";
import { errorText } from "../lib/api-error.ts";
import { Button } from "../ui/button.tsx";
import { TextAreaField } from "../ui/field.tsx";
import { Form } from "../ui/form.tsx";
import { draftOf } from "./replies.tsx";
import { refetchComments, sharingApi } from "./review-api.ts";

export function CommentBox({ sessionId, pagePath }: { sessionId: string; pagePath(): string | undefined }) {
  const [draft, setDraft] = useState(() => draftOf(""));
  const send = useMutation({
    mutationFn: () => sharingApi.comment(sessionId, { ...draft, page_path: pagePath() ?? "/" }),
    onSuccess() {
      setDraft(draftOf(""));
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
        <div className="flex items-center justify-between gap-2">
          <p role="status" className="text-xs text-muted">
            {send.isSuccess && !draft.text && "Sent. The team sees it under Comments."}
          </p>
          <Button type="submit" size="sm" variant="primary" busy={send.isPending} disabled={!draft.text.trim()}>
            Comment
          </Button>
        </div>
      </Form>
    </div>
  );
}
