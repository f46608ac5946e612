import { useMutation, useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import type { ExportStatus } from "../../worker/protocol/api/export.ts";
import {
  MAX_PULL_TEXT_CHARS,
  MAX_PULL_TITLE_CHARS,
  MAX_REPLY_CHARS,
  type PullDraft,
  PullText,
} from "../../worker/protocol/api/pull-request.ts";
import type { FixRequest } from "../../worker/protocol/common/fix-request.ts";
import { errorText } from "../lib/api-error.ts";
import { countOf } from "../lib/format.ts";
import { queryClient } from "../lib/query-client.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Disclosure } from "../ui/disclosure.tsx";
import { Field, TextAreaField, VERBATIM } from "../ui/field.tsx";
import { Form, FormActions } from "../ui/form.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { Notice } from "../ui/notice.tsx";
import { Loading } from "../ui/spinner.tsx";
import { draftQuery, exportApi, exportStatusQuery, pullQuery } from "./api.ts";
import { DiffView } from "./diff-view.tsx";
import { GitHubLink } from "./github-link.tsx";
import { RunNotice } from "./run-notice.tsx";

interface HandOffProps {
  sessionId: string;
  /** Stops the turn in which Codex writes the draft. */
  onSkip(): void;
  onFix(request: FixRequest): void;
  onClose(): void;
}

/** Shows everything that goes to GitHub, so that the user can read and edit it before it is sent. */
export function HandOffDialog({ onSkip, ...props }: HandOffProps) {
  const { sessionId, onClose } = props;
  const draft = useQuery(draftQuery(sessionId));
  const status = useQuery(exportStatusQuery(sessionId));
  const failure = draft.error ?? (status.data ? null : status.error);
  const isReady = draft.data?.is_drafting === false;
  const retry = (
    <Button size="sm" onClick={() => Promise.all([draft.refetch(), status.refetch()])}>
      Try again
    </Button>
  );

  return (
    <Dialog
      large
      title="Pull request"
      description={`Nothing goes to ${status.data?.repository ?? "GitHub"} until you send it.`}
      onClose={onClose}
    >
      {failure && (
        <Notice className="mb-4" actions={retry}>
          {errorText(failure, "The draft did not load.")}
        </Notice>
      )}
      {isReady && draft.data && status.data && (
        <HandOffForm {...props} draft={draft.data} status={status.data} onOutdated={() => void draft.refetch()} />
      )}
      {!failure && !(isReady && status.data) && (
        <div className="flex flex-col items-center gap-3 pb-4">
          <Loading label={draft.data?.is_drafting ? "Codex is drafting the description…" : "Gathering the changes…"} />
          {draft.data?.is_drafting && (
            <Button size="sm" onClick={onSkip}>
              Do without Codex
            </Button>
          )}
        </div>
      )}
    </Dialog>
  );
}

type FormProps = Omit<HandOffProps, "onSkip"> & { draft: PullDraft; status: ExportStatus; onOutdated(): void };

function HandOffForm({ sessionId, draft, status, onFix, onOutdated, onClose }: FormProps) {
  // Only typed fields are kept here, so the other fields follow a newer draft.
  const [typed, setTyped] = useState<Partial<PullText>>({});
  const [typedReplies, setTypedReplies] = useState<Record<string, string>>({});
  const { title, description, branch, template } = { ...draft, ...typed };
  const written = { title, description, branch, template };
  const replies = draft.replies.map((reply) => ({ ...reply, text: typedReplies[reply.item_id] ?? reply.text }));
  const send = useMutation({
    mutationFn: () =>
      exportApi.toGitHub(sessionId, {
        ...written,
        private: true,
        version_id: draft.version_id,
        replies: replies.filter(({ text }) => text.trim()),
      }),
    onSuccess: (started) => queryClient.setQueryData(exportStatusQuery(sessionId).queryKey, started),
    onError: onOutdated,
  });
  const run = send.isSuccess || status.run?.status === "running" ? status.run : null;
  const busy = send.isPending || run?.status === "running";
  const ended = busy ? undefined : run?.status;
  // biome-ignore lint/correctness/useExhaustiveDependencies: once for each end of a run
  useEffect(() => {
    if (ended) void queryClient.invalidateQueries({ queryKey: pullQuery(sessionId).queryKey });
    if (ended === "failed") onOutdated();
  }, [ended]);

  const notice = run && <RunNotice run={run} checkCommand={status.check_command} onFix={onFix} />;
  if (ended === "done") {
    return (
      <div className="flex flex-col gap-4">
        {notice}
        <FormActions>
          {status.url && <GitHubLink url={status.url} />}
          <Button variant="primary" autoFocus onClick={onClose}>
            Done
          </Button>
        </FormActions>
      </div>
    );
  }

  const bind = (name: keyof PullText, value: string) => ({
    value,
    readOnly: busy,
    errors: PullText.shape[name].safeParse(value).error?.issues.map(({ message }) => message.replace(/^branch: /, "")),
    onValue: (text: string) => setTyped({ ...typed, [name]: text }),
  });
  const refusal = run?.status === "failed" && run.needs_other_branch ? run.detail : undefined;
  const author = draft.drafted_by === "codex" ? "Drafted by Codex" : "Put together from your versions";

  return (
    <Form error={send.error && errorText(send.error, "The export could not start.")} onSubmit={send.mutate}>
      <Field label="Title" maxLength={MAX_PULL_TITLE_CHARS} {...bind("title", title)} />
      <TextAreaField
        label="Description"
        hint={`${author}, in Markdown.`}
        rows={10}
        maxLength={MAX_PULL_TEXT_CHARS}
        {...bind("description", description)}
      />
      {draft.earlier_description && typed.description === undefined && (
        <button
          type="button"
          className="link -mt-3 self-start text-xs"
          onClick={() => setTyped({ ...typed, description: draft.earlier_description })}
        >
          Start from what you wrote last time
        </button>
      )}
      <Field
        key={refusal}
        label="Branch"
        hint={draft.is_branch_fixed ? "It is on GitHub, so it keeps its name." : undefined}
        autoFocus={refusal !== undefined}
        {...VERBATIM}
        {...bind("branch", branch)}
        {...(refusal && { errors: [refusal] })}
        disabled={draft.is_branch_fixed}
      />
      {replies.map(({ item_id, to, text }) => (
        <TextAreaField
          key={item_id}
          label={`Reply to ${to}`}
          hint="Empty it to send no reply."
          maxLength={MAX_REPLY_CHARS}
          readOnly={busy}
          value={text}
          onValue={(value) => setTypedReplies({ ...typedReplies, [item_id]: value })}
        />
      ))}
      <div className="divide-y border-t">
        {draft.template && (
          <Disclosure title="Your team's template" summary="The description goes into it">
            <TextAreaField label="Template" rows={8} maxLength={MAX_PULL_TEXT_CHARS} {...bind("template", template)} />
          </Disclosure>
        )}
        <Disclosure title="Checks and review" summary="Added from reshape's records">
          <Markdown text={draft.facts} />
        </Disclosure>
        <Disclosure title="The diff" summary={countOf(draft.file_count, "file")}>
          <DiffView diff={draft.diff} />
          {draft.is_diff_cut && <Notice tone="neutral">This is only its beginning. The patch has all of it.</Notice>}
        </Disclosure>
      </div>
      <FormActions pinned>
        {!refusal && notice && <div className="w-full">{notice}</div>}
        <Button onClick={onClose}>Cancel</Button>
        <Button type="submit" variant="primary" busy={busy} disabled={!PullText.safeParse(written).success}>
          {draft.is_branch_fixed && status.url ? "Update pull request" : "Open pull request"}
        </Button>
      </FormActions>
    </Form>
  );
}
