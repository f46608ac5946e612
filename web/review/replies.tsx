import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { type Comment, MAX_COMMENT_CHARS } from "../../worker/protocol/api/review.ts";
import { errorText } from "../lib/api-error.ts";
import { randomHex } from "../lib/random.ts";
import { Button } from "../ui/button.tsx";
import { TextAreaField } from "../ui/field.tsx";
import { Form } from "../ui/form.tsx";
import { Signature } from "./signature.tsx";

/** A retry with the same words keeps the same id, since the first try may have arrived. */
export const draftOf = (text: string) => ({ id: randomHex(16), text });

export interface Replying {
  send(commentId: string, reply: { id: string; text: string }): Promise<unknown>;
  /** The name field is for someone with no account. */
  nameField?: ReactNode;
}

export function Replies({ comment, send, nameField }: Replying & { comment: Comment }) {
  const [draft, setDraft] = useState<ReturnType<typeof draftOf> | null>(null);
  const reply = useMutation({
    mutationFn: (written: ReturnType<typeof draftOf>) => send(comment.id, written),
    onSuccess: () => setDraft(null),
  });
  return (
    <div className="space-y-2 border-l-2 pl-3">
      {comment.replies?.map((reply) => (
        <p key={reply.id} className="wrap-anywhere whitespace-pre-wrap">
          <Signature of={reply} />: {reply.text}
        </p>
      ))}
      {draft ? (
        <div className="*:gap-2">
          <Form
            error={reply.error && errorText(reply.error, "Your reply was not sent. Please try again.")}
            onSubmit={() => reply.mutate(draft)}
          >
            <TextAreaField
              label={`Reply to ${comment.name}`}
              hint={comment.team_only ? "Only the team sees it." : "Anyone with the review link can read it."}
              autoFocus
              rows={2}
              maxLength={MAX_COMMENT_CHARS}
              readOnly={reply.isPending}
              value={draft.text}
              onValue={(text) => setDraft(draftOf(text))}
            />
            {nameField}
            <div className="flex justify-end gap-2">
              <Button size="sm" variant="ghost" onClick={() => setDraft(null)}>
                Cancel
              </Button>
              <Button type="submit" size="sm" variant="primary" busy={reply.isPending} disabled={!draft.text.trim()}>
                Send reply
              </Button>
            </div>
          </Form>
        </div>
      ) : (
        <button
          type="button"
          className="min-h-6 text-xs font-medium text-accent-ink hover:underline"
          onClick={() => setDraft(draftOf(""))}
        >
          Reply
        </button>
      )}
    </div>
  );
}
