import { MAX_COMMENT_CHARS, type ReviewLink, type ReviewSettings } from "../../worker/protocol/review.ts";
import { Checkbox } from "../ui/checkbox.tsx";
import { TextAreaField } from "../ui/field.tsx";
import { useMay } from "../ui/role.tsx";

interface Props {
  link: ReviewLink;
  onChange(change: Partial<ReviewSettings>): void;
}

function signInHint({ has_test_sign_in, starts_signed_in }: ReviewLink, isOwner: boolean) {
  if (starts_signed_in) return "Whoever has opened the link stays signed in until you revoke it.";
  if (!has_test_sign_in) return "An owner of the app first saves a test sign-in, in the settings.";
  return `Anyone with the link can then do all that the test account can. ${isOwner ? "Your own sign-in is never shared." : "Only an owner can allow it."}`;
}

export function ReviewSettingsFields({ link, onChange }: Props) {
  const isOwner = useMay("owner");
  return (
    <>
      <TextAreaField
        label="Introduction"
        placeholder="What is this for, and what should they look at?"
        maxLength={MAX_COMMENT_CHARS}
        value={link.introduction}
        onValue={(introduction) => onChange({ introduction })}
      />
      <Checkbox
        label="Include pictures"
        hint="They show what you saw in the preview, with your data and under your sign-in."
        checked={link.shows_pictures}
        onChecked={(shows_pictures) => onChange({ shows_pictures })}
      />
      <Checkbox
        label="Start signed in, with the app's test sign-in"
        hint={signInHint(link, isOwner)}
        checked={link.starts_signed_in}
        disabled={!link.starts_signed_in && !(isOwner && link.has_test_sign_in)}
        onChecked={(starts_signed_in) => onChange({ starts_signed_in })}
      />
    </>
  );
}
