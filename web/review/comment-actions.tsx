import { useMutation } from "@tanstack/react-query";
import { Check, RotateCcw, Sparkles, Trash2 } from "lucide-react";
import { useState } from "react";
import type { Comment } from "../../worker/protocol/api/review.ts";
import { errorText } from "../lib/api-error.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { ConfirmDialog } from "../ui/confirm-dialog.tsx";
import { Notice } from "../ui/notice.tsx";
import { refetchComments, sharingApi } from "./review-api.ts";

interface CommentActionsProps {
  sessionId: string;
  comment: Comment;
  onSent(): void;
}

/** Shows what an editor can do with a comment. */
export function CommentActions({ sessionId, comment: { id, name, resolved, sent }, onSent }: CommentActionsProps) {
  const [isDeleting, setIsDeleting] = useState(false);
  const onSuccess = () => refetchComments(sessionId);
  const resolve = useMutation({ mutationFn: () => sharingApi.resolve(sessionId, id, !resolved), onSuccess });
  const send = useMutation({ mutationFn: () => sharingApi.sendToCodex(sessionId, id), onSuccess });
  const error = send.error ?? resolve.error;

  return (
    <>
      <div className="flex flex-wrap gap-2 pt-1">
        {!resolved && (
          <Button
            size="sm"
            disabled={sent}
            busy={send.isPending}
            onClick={() => send.mutate(undefined, { onSuccess: onSent })}
          >
            <Sparkles />
            {sent ? "Sent to Codex" : "Send to Codex"}
          </Button>
        )}
        <Button size="sm" onClick={() => resolve.mutate()}>
          {resolved ? <RotateCcw /> : <Check />}
          {resolved ? "Reopen" : "Resolve"}
        </Button>
        <IconButton icon={Trash2} label="Delete comment" className="ml-auto" onClick={() => setIsDeleting(true)} />
      </div>
      {error && <Notice>{errorText(error)}</Notice>}
      {isDeleting && (
        <ConfirmDialog
          title="Delete this comment?"
          description={`What ${name} wrote is removed for everyone, with its replies, and cannot be brought back. What was sent to Codex or GitHub stays there.`}
          confirmLabel="Delete"
          failure="Failed to delete the comment. Please try again."
          action={() => sharingApi.remove(sessionId, id).then(onSuccess)}
          onClose={() => setIsDeleting(false)}
        />
      )}
    </>
  );
}
