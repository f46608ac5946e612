import { useMutation } from "@tanstack/react-query";
import { GitPullRequestArrow } from "lucide-react";
import { useState } from "react";
import type { ExportStatus, GitHubAccount } from "../../worker/protocol/api/export.ts";
import type { FixRequest } from "../../worker/protocol/common/fix-request.ts";
import { errorText } from "../lib/api-error.ts";
import { queryClient } from "../lib/query-client.ts";
import { Button } from "../ui/button.tsx";
import { Checkbox } from "../ui/checkbox.tsx";
import { Field, VERBATIM } from "../ui/field.tsx";
import { Form, FormActions } from "../ui/form.tsx";
import { exportApi, exportStatusQuery } from "./api.ts";
import { GitHubLink } from "./github-link.tsx";
import { Part } from "./part.tsx";
import { RunNotice } from "./run-notice.tsx";
import { ConnectedAs, TokenForm } from "./token.tsx";

interface ExportFormProps {
  sessionId: string;
  name: string;
  status: ExportStatus;
  onFix(request: FixRequest): void;
  onStarted(): void;
}

type GitHubPartProps = ExportFormProps & { account: GitHubAccount; onKeepWork(): void; onHandOff(): void };

function purposeOf({ kind, repository }: ExportStatus) {
  if (kind === "pull_request") return `A draft pull request on ${repository}, written for its engineers.`;
  return repository ? `Adds your latest changes to ${repository}.` : "Puts the app in a new repository.";
}

export function GitHubPart({ account, onKeepWork, onHandOff, ...form }: GitHubPartProps) {
  const part = { icon: GitPullRequestArrow, title: "Export to GitHub" };
  if (!account.available) {
    const keepWork = (
      <Button size="sm" variant="primary" onClick={onKeepWork}>
        Keep this work
      </Button>
    );
    return <Part {...part} text="This needs a full account. Your sessions come with you." action={keepWork} />;
  }
  return (
    <Part {...part} text={purposeOf(form.status)}>
      {account.login ? (
        <>
          <ConnectedAs login={account.login} />
          {form.status.kind === "pull_request" ? (
            <PullActions {...form} onHandOff={onHandOff} />
          ) : (
            <RepositoryForm {...form} />
          )}
        </>
      ) : (
        <TokenForm site={account.site} />
      )}
    </Part>
  );
}

function PullActions({ onHandOff, ...form }: ExportFormProps & { onHandOff(): void }) {
  const { url, run, changes } = form.status;
  return (
    <>
      {run && <RunNotice {...form} run={run} />}
      <FormActions>
        {url && <GitHubLink url={url} />}
        <Button variant="primary" disabled={!url && changes === 0} onClick={onHandOff}>
          Prepare pull request
        </Button>
      </FormActions>
    </>
  );
}

function RepositoryForm(form: ExportFormProps) {
  const { sessionId, name, status } = form;
  const { url, run } = status;
  const [repository, setRepository] = useState(status.repository ?? name);
  const [isPrivate, setPrivate] = useState(true);
  const start = useMutation({
    mutationFn: () => exportApi.toGitHub(sessionId, { repository, private: isPrivate }),
    onSuccess: (started) => queryClient.setQueryData(exportStatusQuery(sessionId).queryKey, started),
  });
  const busy = start.isPending || run?.status === "running";
  const isKnown = [status.repository, status.repository?.split("/")[1]].includes(repository.trim());

  return (
    <Form error={start.error && errorText(start.error, "The export could not start.")} onSubmit={start.mutate}>
      <Field
        label="Repository name"
        hint="For an organisation's, write organisation/name."
        value={repository}
        onValue={setRepository}
        disabled={busy}
        required
        {...VERBATIM}
      />
      {!isKnown && <Checkbox label="Keep it private" checked={isPrivate} onChecked={setPrivate} />}
      {run && <RunNotice {...form} run={run} />}
      <FormActions>
        {url && <GitHubLink url={url} />}
        <Button type="submit" variant="primary" busy={busy}>
          {isKnown ? "Export again" : "Create repository"}
        </Button>
      </FormActions>
    </Form>
  );
}
