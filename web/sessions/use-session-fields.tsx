import { useState } from "react";
import { MAX_DESCRIPTION_CHARS, MAX_TITLE_CHARS } from "../../worker/protocol/limits.ts";
import type { Session } from "../../worker/protocol/sessions.ts";
import { Field, TextAreaField } from "../ui/field.tsx";

export function useSessionFields(session?: Session) {
  const [title, setTitle] = useState(session?.title ?? "");
  const [description, setDescription] = useState(session?.description ?? "");
  const fields = (
    <>
      <Field
        label="Session Title"
        placeholder="My React Project"
        maxLength={MAX_TITLE_CHARS}
        value={title}
        onValue={setTitle}
      />
      <TextAreaField
        label="Description (optional)"
        rows={2}
        maxLength={MAX_DESCRIPTION_CHARS}
        value={description}
        onValue={setDescription}
      />
    </>
  );
  return { title: title.trim(), description: description.trim() || null, fields };
}
