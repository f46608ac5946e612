import { useMutation } from "@tanstack/react-query";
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
import { countOf, numbered } from "../lib/format.ts";
import { queryClient } from "../lib/query-client.ts";
import { Button } from "../ui/button.tsx";
import { Checkbox } from "../ui/checkbox.tsx";
import { Disclosure } from "../ui/disclosure.tsx";
import { Field, TextAreaField, VERBATIM } from "../ui/field.tsx";
import { Form, FormActions } from "../ui/form.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { Notice } from "../ui/notice.tsx";
import { draftQuery, exportApi, exportStatusQuery, pullQuery } from "./api.ts";
import { ChangeChoice } from "./change-choice.tsx";
import { DiffView } from "./diff-view.tsx";
import { GitHubLink } from "./github-link.tsx";
import { ReviewPart } from "./review-part.tsx";
import { RunNotice } from "./run-notice.tsx";
import { SpecsPart } from "./specs-part.tsx";
import { useTypedForm } from "./use-typed-form.ts";

export interface HandOffProps {
  sessionId: string;
  /** Stops the turn in which Codex writes the draft. */
  onSkip(): void;
  onFix(request: FixRequest): void;
  /** A turn has started, and the chat will have its result. */
  onStarted(): void;
  onClose(): void;
}

type FormProps = HandOffProps & { draft: PullDraft; status: ExportStatus; onOutdated(): void };

export function HandOffForm(props: FormProps) {
  const { sessionId, draft, status, onSkip, onFix, onStarted, onOutdated, onClose } = props;
  // Only typed fields are kept here, so the other fields follow a newer draft.
  const form = useTypedForm(sessionId);
  const { texts: typed, replies: typedReplies, withLink = draft.with_review_link } = form;
  const setTyped = (texts: typeof typed) => form.update({ texts });
  const [setAside, setSetAside] = useState<string>();
  const [hasCodex] = useState(draft.drafted_by === "codex");
  const { title, description, branch, template } = { ...draft, ...typed };
  const written = { title, description, branch, template };
  const replies = draft.replies.map((reply) => ({ ...reply, text: typedReplies[reply.item_id] ?? reply.text }));
  const revise = useMutation({
    scope: { id: `pull-draft ${sessionId}` },
    mutationFn: (ids: number[] | undefined) => (ids ? exportApi.choose(sessionId, ids) : exportApi.redraft(sessionId)),
    onSuccess(revised) {
      queryClient.setQueryData(draftQuery(sessionId).queryKey, revised);
      void queryClient.invalidateQueries({ queryKey: exportStatusQuery(sessionId).queryKey });
    },
  });
  const chosen =
    (revise.isPending && revise.variables) || draft.changes.filter(({ is_chosen }) => is_chosen).map(({ id }) => id);
  const send = useMutation({
    mutationFn: () =>
      exportApi.toGitHub(sessionId, {
        ...written,
        private: true,
        version_id: draft.version_id,
        changes: chosen,
        with_review_link: withLink,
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
    if (ended === "done") form.forget();
    if (ended === "failed") onOutdated();
  }, [ended]);

  const notice = run && <RunNotice {...props} run={run} />;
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

  /** What was typed may tell of other changes, so it gives way to the new draft, and can be had back. */
  function redraft(ids?: number[]) {
    const { description: last, ...kept } = typed;
    setSetAside(last ?? setAside);
    setTyped(kept);
    send.reset();
    revise.mutate(ids);
  }

  const bind = (name: keyof PullText, value: string) => ({
    value,
    readOnly: busy,
    errors: PullText.shape[name].safeParse(value).error?.issues.map(({ message }) => message.replace(/^branch: /, "")),
    onValue: (text: string) => setTyped({ ...typed, [name]: text }),
  });
  const refusal = run?.status === "failed" && run.needs_other_branch ? run.detail : undefined;
  const author = draft.drafted_by === "codex" ? "Drafted by Codex" : "Put together from your versions";
  const earlier = setAside ?? draft.earlier_description;
  const failure = send.error ?? revise.error;
  const isOpen = draft.is_branch_fixed && status.url;
  const isSettled = !revise.isPending && !draft.is_drafting && !draft.problem && (chosen.length > 0 || !!isOpen);
  const maySend = isSettled && status.review?.status !== "running" && PullText.safeParse(written).success;
  const link = (label: string, onClick: () => void) => (
    <button type="button" className="link" onClick={onClick}>
      {label}
    </button>
  );

  return (
    <Form error={failure && errorText(failure, "That did not work. Please try again.")} onSubmit={send.mutate}>
      <ChangeChoice changes={draft.changes} chosen={chosen} disabled={busy || draft.is_drafting} onChoose={redraft} />
      {draft.problem && <Notice tone="warn">{draft.problem}</Notice>}
      <Field label="Title" maxLength={MAX_PULL_TITLE_CHARS} {...bind("title", title)} />
      <TextAreaField
        label="Description"
        hint={draft.is_drafting ? "Codex is drafting it…" : `${author}, in Markdown.`}
        rows={10}
        maxLength={MAX_PULL_TEXT_CHARS}
        {...bind("description", description)}
      />
      <div className="-mt-3 flex flex-wrap gap-x-4 text-xs empty:hidden">
        {draft.is_drafting && link("Do without Codex", onSkip)}
        {hasCodex && draft.drafted_by !== "codex" && isSettled && !busy && link("Have Codex draft it", () => redraft())}
        {earlier &&
          typed.description === undefined &&
          link("Start from what you wrote last time", () => setTyped({ ...typed, description: earlier }))}
      </div>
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
          onValue={(value) => form.update({ replies: { ...typedReplies, [item_id]: value } })}
        />
      ))}
      <Checkbox
        label="Add the review link"
        hint="Whoever can read the pull request can then watch the tests and try the app, with its data. Under Share, an owner can have it start as a test user."
        checked={withLink}
        disabled={busy}
        onChecked={(checked) => form.update({ withLink: checked })}
      />
      {chosen.length > 0 && (
        <div className="divide-y rounded-xl border">
          <ReviewPart sessionId={sessionId} review={status.review} disabled={busy || !isSettled} onFix={onFix} />
          {draft.specs_to_add > 0 && (
            <SpecsPart
              sessionId={sessionId}
              count={draft.specs_to_add}
              disabled={busy || !isSettled}
              onStarted={onStarted}
            />
          )}
        </div>
      )}
      <div className="divide-y border-t">
        {draft.template && (
          <Disclosure title="Your team's template" summary="The description goes into it">
            <TextAreaField label="Template" rows={8} maxLength={MAX_PULL_TEXT_CHARS} {...bind("template", template)} />
          </Disclosure>
        )}
        {draft.commits.length > 0 && (
          <Disclosure title="Commits" summary={`${draft.commits.length} to add`}>
            {numbered(draft.commits).map(({ item, number }) => (
              <p key={number} className="rounded-lg bg-sunken p-3 font-mono text-xs wrap-anywhere whitespace-pre-wrap">
                {item}
              </p>
            ))}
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
        <Button
          onClick={() => {
            form.forget();
            onClose();
          }}
        >
          Cancel
        </Button>
        <Button type="submit" variant="primary" busy={busy} disabled={!maySend}>
          {isOpen ? "Update pull request" : "Open pull request"}
        </Button>
      </FormActions>
    </Form>
  );
}
