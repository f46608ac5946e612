import { MousePointerClick } from "lucide-react";
import { useEffect, useRef } from "react";
import { useSnapshot } from "valtio";
import { MAX_COMMENT_CHARS, MAX_NAME_CHARS } from "../../worker/protocol/api/review.ts";
import { Button } from "../ui/button.tsx";
import { ElementChip } from "../ui/chips.tsx";
import { Field, TextAreaField } from "../ui/field.tsx";
import { Form } from "../ui/form.tsx";
import type { ReviewerStores } from "./reviewer-stores.ts";

interface CommentFormProps {
  stores: ReviewerStores;
  canPick: boolean;
  onPick(): void;
}

export function NameField({ draft }: Pick<ReviewerStores, "draft">) {
  const { name } = useSnapshot(draft.state, { sync: true });
  return (
    <Field
      label="Your name"
      autoComplete="name"
      value={name}
      maxLength={MAX_NAME_CHARS}
      onValue={(value) => draft.setName(value)}
    />
  );
}

export function CommentForm({ stores: { draft, picker }, canPick, onPick }: CommentFormProps) {
  const { text, target, sending, error } = useSnapshot(draft.state, { sync: true });
  const textField = useRef<HTMLTextAreaElement>(null);
  const selector = target?.element.selector;
  useEffect(() => {
    if (selector) textField.current?.focus();
  }, [selector]);

  function pick() {
    picker.start();
    onPick();
  }

  return (
    <div className="shrink-0 border-t p-3 *:gap-2.5">
      <Form error={error} onSubmit={() => void draft.send()}>
        <TextAreaField
          ref={textField}
          label="Your comment"
          value={text}
          readOnly={sending}
          maxLength={MAX_COMMENT_CHARS}
          className="resize-none"
          onValue={(value) => draft.setText(value)}
          onKeyDown={({ key, ctrlKey, metaKey }) => key === "Enter" && (ctrlKey || metaKey) && void draft.send()}
        />
        <NameField draft={draft} />
        <div className="flex items-center justify-between gap-2">
          {target ? (
            <ul aria-label="Pinned to">
              <ElementChip element={target.element} onRemove={() => draft.pinTo(undefined)} />
            </ul>
          ) : (
            <Button size="sm" variant="ghost" disabled={!canPick} onClick={pick}>
              <MousePointerClick />
              Pin to an element
            </Button>
          )}
          <Button type="submit" variant="primary" busy={sending}>
            Send
          </Button>
        </div>
      </Form>
    </div>
  );
}
