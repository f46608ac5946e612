import type { PullDraft } from "../../worker/protocol/api/pull-request.ts";
import { versionsLabel } from "../../worker/protocol/api/review.ts";
import { Checkbox } from "../ui/checkbox.tsx";

interface ChangeChoiceProps {
  changes: PullDraft["changes"];
  chosen: number[];
  disabled: boolean;
  onChoose(ids: number[]): void;
}

/** Lets the user choose which changes go. A lone change that goes leaves nothing to choose. */
export function ChangeChoice({ changes, chosen, disabled, onChoose }: ChangeChoiceProps) {
  if (changes.length < 2 && changes.every(({ is_chosen }) => is_chosen)) return null;
  return (
    <fieldset className="flex min-w-0 flex-col gap-2">
      <legend className="mb-2 font-medium">Changes to send</legend>
      {changes.map(({ id, title, version_ids, is_sent }) => {
        const isChosen = chosen.includes(id);
        const standing = isChosen ? "in the pull request" : "leaves the pull request";
        return (
          <Checkbox
            key={id}
            label={title}
            hint={[versionsLabel(version_ids), ...(is_sent ? [standing] : [])].join(" · ")}
            checked={isChosen}
            disabled={disabled}
            onChecked={(checked) => onChoose(checked ? [...chosen, id] : chosen.filter((other) => other !== id))}
          />
        );
      })}
      {chosen.length < changes.length && (
        <p className="text-xs text-muted">
          The others stay in your app, and can be sent later. The chosen ones are first tried without them.
        </p>
      )}
    </fieldset>
  );
}
