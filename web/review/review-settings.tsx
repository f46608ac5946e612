import type { ReactNode } from "react";
import { MAX_COMMENT_CHARS, type ReviewLink, type ReviewSettings } from "../../worker/protocol/api/review.ts";
import { MAX_TITLE_CHARS } from "../../worker/protocol/common/limits.ts";
import { Checkbox } from "../ui/checkbox.tsx";
import { Field, TextAreaField } from "../ui/field.tsx";
import { useMay } from "../ui/role.tsx";

interface Props {
  link: ReviewLink;
  onChange(change: Partial<ReviewSettings>): void;
  /** The children are the changes, which follow the introduction as they do for reviewers. */
  children: ReactNode;
}

function signInHint({ has_test_sign_in, starts_signed_in }: ReviewLink, isOwner: boolean) {
  if (starts_signed_in) return "Whoever has opened the link stays signed in until you revoke it.";
  if (!has_test_sign_in) return "An owner of the app first saves a test user, in the settings.";
  return `Anyone with the link can then do all that the test account can. ${isOwner ? "They get that one test user, and no other." : "Only an owner can allow it."}`;
}

export function ReviewSettingsFields({ link, onChange, children }: Props) {
  const isOwner = useMay("owner");
  const user = link.signed_in_as ?? link.test_users[0];
  return (
    <>
      <Field label="Heading" maxLength={MAX_TITLE_CHARS} value={link.title} onValue={(title) => onChange({ title })} />
      <TextAreaField
        label="Introduction"
        rows={2}
        placeholder="What is this for, and what should they look at?"
        maxLength={MAX_COMMENT_CHARS}
        value={link.introduction}
        onValue={(introduction) => onChange({ introduction })}
      />
      {children}
      <Checkbox
        label="Include pictures"
        hint="They show what each change's author saw in the preview, with their data and under their sign-in."
        checked={link.shows_pictures}
        onChecked={(shows_pictures) => onChange({ shows_pictures })}
      />
      <Checkbox
        label="Start signed in, as a test user"
        hint={signInHint(link, isOwner)}
        checked={link.starts_signed_in}
        disabled={!link.starts_signed_in && !(isOwner && link.has_test_sign_in)}
        onChecked={(starts_signed_in) =>
          onChange({ starts_signed_in, ...(starts_signed_in && { signed_in_as: user }) })
        }
      />
      {link.test_users.length > 1 && (
        <select
          aria-label="Reviewers' test user"
          className="ml-6 min-h-8 w-fit max-w-full rounded-lg border border-line-strong bg-surface px-2 text-[13px]"
          disabled={!isOwner}
          value={user}
          onChange={({ target }) => onChange({ signed_in_as: target.value, starts_signed_in: link.starts_signed_in })}
        >
          {link.test_users.map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      )}
    </>
  );
}
