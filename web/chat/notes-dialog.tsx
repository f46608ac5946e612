import { useMutation, useQuery } from "@tanstack/react-query";
import { useMemo, useState } from "react";
import { type Guidance, MAX_NOTES_CHARS, UpdateGuidance } from "../../worker/protocol/api/guidance.ts";
import { coveredBy } from "../../worker/protocol/common/path-rules.ts";
import { sessionsApi } from "../lib/api/sessions.ts";
import { errorText } from "../lib/api-error.ts";
import { detectionQuery } from "../lib/queries.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { TextAreaField, VERBATIM } from "../ui/field.tsx";
import { Form, FormActions } from "../ui/form.tsx";
import { Notice } from "../ui/notice.tsx";
import { useMay } from "../ui/role.tsx";
import { Loading } from "../ui/spinner.tsx";
import { toast } from "../ui/toasts.tsx";

const WARNING_MS = 10_000;

const entriesIn = (typed: string) => typed.split(/[\n,;]/);

function describeUnmatched(typed: string, files: string[] | undefined) {
  const paths = UpdateGuidance.safeParse({ protected_paths: entriesIn(typed) }).data?.protected_paths ?? [];
  const idle = files ? paths.filter((path) => !files.some(coveredBy([path]))) : [];
  return (
    idle.length > 0 &&
    `No file in the project matches ${idle.map((path) => `“${path}”`).join(" or ")}, so check the spelling.`
  );
}

interface NotesProps {
  sessionId: string;
  onClose(): void;
}

export function NotesDialog({ sessionId, onClose }: NotesProps) {
  // The notes are fetched afresh, so that saving does not drop what another tab wrote.
  const { data, error } = useQuery({
    queryKey: ["notes", sessionId],
    queryFn: () => sessionsApi.get(sessionId, { limit: 0 }),
    gcTime: 0,
    staleTime: Infinity,
  });
  return (
    <Dialog
      large
      title="Project notes"
      description={`These hold for every request in ${data?.app_id ? "all sessions of this app" : "this session"}.`}
      onClose={onClose}
    >
      {data && <NotesForm sessionId={sessionId} saved={data} onClose={onClose} />}
      {!data && (error ? <Notice>{errorText(error, "Failed to fetch session")}</Notice> : <Loading label="Loading…" />)}
    </Dialog>
  );
}

function NotesForm({ sessionId, saved, onClose }: NotesProps & { saved: Guidance }) {
  const [notes, setNotes] = useState(saved.notes);
  const [paths, setPaths] = useState(saved.protected_paths.join("\n"));
  const { data: project } = useQuery(detectionQuery(sessionId));
  const unmatched = useMemo(() => describeUnmatched(paths, project?.file_structure.all_files), [paths, project]);
  const save = useMutation({
    // Only what differs is sent, so that saving keeps what a teammate has changed meanwhile.
    mutationFn: () =>
      sessionsApi.update(sessionId, {
        notes: notes === saved.notes ? undefined : notes,
        protected_paths: paths === saved.protected_paths.join("\n") ? undefined : entriesIn(paths),
      }),
    onSuccess() {
      if (unmatched) toast("warn", `Saved. ${unmatched}`, WARNING_MS);
      onClose();
    },
  });
  const isOwner = useMay("owner");
  const isTooLong = notes.length > MAX_NOTES_CHARS;

  return (
    <Form error={save.error && errorText(save.error, "Failed to update session")} onSubmit={save.mutate}>
      <TextAreaField
        label="Standing instructions"
        rows={6}
        readOnly={!isOwner}
        placeholder="Use our brand colours: navy and coral. Write in British English."
        hint="Codex reads these, and the project's own AGENTS.md if it has one."
        errors={isTooLong ? [`Notes can have at most ${MAX_NOTES_CHARS} characters.`] : []}
        value={notes}
        onValue={setNotes}
      />
      <TextAreaField
        label="Protected files and folders"
        placeholder={"billing/\n*.sql"}
        hint="One on each line. A request that changes any of them is refused and undone."
        className="font-mono"
        readOnly={!isOwner}
        value={paths}
        onValue={setPaths}
        {...VERBATIM}
      />
      {unmatched && <Notice tone="warn">{unmatched}</Notice>}
      {!isOwner && <Notice tone="neutral">Only an owner can change these.</Notice>}
      <FormActions>
        <Button onClick={onClose}>Cancel</Button>
        <Button type="submit" variant="primary" busy={save.isPending} disabled={isTooLong || !isOwner}>
          Save
        </Button>
      </FormActions>
    </Form>
  );
}
