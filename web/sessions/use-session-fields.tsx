import { useState } from "react";
import type { Session } from "../../worker/protocol/api/sessions.ts";
import { MAX_DESCRIPTION_CHARS, MAX_TITLE_CHARS } from "../../worker/protocol/common/limits.ts";
import { Field, TextAreaField } from "../ui/field.tsx";

/** An untouched field is undefined, so that saving never puts back a value that a teammate has replaced. */
export function useSessionFields(session?: Session) {
  const [title, setTitle] = useState<string>();
  const [description, setDescription] = useState<string>();
  const fields = (
    <>
      <Field
        label="Session Title"
        placeholder="My React Project"
        maxLength={MAX_TITLE_CHARS}
        value={title ?? session?.title ?? ""}
        onValue={setTitle}
      />
      <TextAreaField
        label="Description (optional)"
        rows={2}
        maxLength={MAX_DESCRIPTION_CHARS}
        value={description ?? session?.description ?? ""}
        onValue={setDescription}
      />
    </>
  );
  return { title: title?.trim(), description: description?.trim() === "" ? null : description?.trim(), fields };
}
