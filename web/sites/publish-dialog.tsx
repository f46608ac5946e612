import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { useSnapshot } from "valtio";
import { currentOf } from "../../worker/protocol/api/sessions.ts";
import {
  FIRST_PAGE_FAILS,
  type FileChoices,
  GUEST_SITE_LIMITS,
  type Publication,
} from "../../worker/protocol/api/sites.ts";
import type { FixRequest } from "../../worker/protocol/common/fix-request.ts";
import { copyQuery, publicationQuery, sitesApi } from "../lib/api/sites.ts";
import { errorText } from "../lib/api-error.ts";
import { identity } from "../lib/identity.ts";
import { versionsQuery } from "../lib/queries.ts";
import { queryClient } from "../lib/query-client.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { FormActions } from "../ui/form.tsx";
import { Notice } from "../ui/notice.tsx";
import { Spinner } from "../ui/spinner.tsx";
import { VerdictLine } from "../ui/verdict-line.tsx";
import { FileChoicesList } from "./file-choices.tsx";
import { PublishedCard } from "./published-card.tsx";

interface PublishDialogProps {
  sessionId: string;
  /** This defaults to the current version. */
  versionId: number | undefined;
  onFix(request: FixRequest): void;
  onClose(): void;
}

/** The version is first built in private, so that the warning about its variables is based on its real files. */
export function PublishDialog({ sessionId, versionId, onFix, onClose }: PublishDialogProps) {
  const { data: versions, error: versionsError } = useQuery({ ...versionsQuery(sessionId), refetchOnMount: "always" });
  const current = currentOf(versions ?? []);
  const version = versionId ? versions?.find(({ id }) => id === versionId) : current;
  const { data: publication } = useQuery({ ...publicationQuery(sessionId), refetchOnMount: "always" });
  const copy = useQuery({ ...copyQuery({ session_id: sessionId, version_id: version?.id ?? 0 }), enabled: !!version });
  const onSuccess = (news: Publication) => queryClient.setQueryData(publicationQuery(sessionId).queryKey, news);
  const [choices, setChoices] = useState<FileChoices>();
  const shownChoices = choices ?? publication?.files;
  const publish = useMutation({
    async mutationFn(id: number) {
      // The dialog's choices are saved first, so that they apply whatever a teammate has chosen meanwhile.
      if (shownChoices) await sitesApi.chooseFiles(sessionId, shownChoices);
      return sitesApi.publish(sessionId, id);
    },
    onSuccess,
  });
  const hasGuestLimits = useSnapshot(identity).user?.user_type !== "connected";

  const { url, version_id: upId, local_only } = publication ?? {};
  const { status = "building", variables = [], files, first_page } = copy.data ?? {};
  const brokenPage =
    first_page?.status === "fails" ? { error: FIRST_PAGE_FAILS, output: first_page.detail } : undefined;
  const failure = [copy.data, brokenPage, publish.isSuccess ? publication : undefined].find((each) => each?.error);
  const loadError = version ? copy.error : versionsError;
  const error = publish.error ?? loadError;
  const request = brokenPage
    ? "Fix what makes the first page of the production build fail."
    : "Fix what makes the build fail.";
  const fix = failure?.output && version === current && (
    <Button size="sm" onClick={() => onFix({ content: request, evidence: failure.output ?? "" })}>
      Have Codex fix it
    </Button>
  );

  return (
    <Dialog
      title="Publish"
      description={`Anyone with the address can open it, with no account. It is kept out of search engines.${hasGuestLimits ? ` A demo account's copy is taken down after ${GUEST_SITE_LIMITS.days} days.` : ""}`}
      onClose={onClose}
    >
      <div className="flex flex-col gap-3">
        {publication && <PublishedCard sessionId={sessionId} publication={publication} />}
        {local_only && <Notice tone="accent">On a local install, the address works only on this computer.</Notice>}
        {error && <Notice>{errorText(error)}</Notice>}
        {failure && (
          <Notice actions={fix}>
            <p>{`${failure.error}${url ? ` Version ${upId} stays up.` : ""}`}</p>
            {brokenPage && <p className="mt-1 line-clamp-3 font-mono text-xs">{brokenPage.output}</p>}
          </Notice>
        )}
        {first_page?.status === "not_checked" && <Notice tone="warn">{first_page.detail}</Notice>}
        {status === "building" && !loadError && (
          <p role="status" className="flex items-center gap-2 text-muted">
            <Spinner />
            Building version {version?.id}…
          </p>
        )}
        {status === "ready" && (
          <Notice tone={variables.length > 0 ? "warn" : "neutral"}>
            {variables.length > 0
              ? `The values of these variables are in the files, for anyone to read: ${variables.join(", ")}.`
              : "None of the app's variables was found in the built files."}
          </Notice>
        )}
        {files && publication && shownChoices && (
          <FileChoicesList
            files={files}
            needed={first_page?.loaded ?? []}
            saved={publication.files ?? shownChoices}
            choices={shownChoices}
            onChange={setChoices}
          />
        )}
        {version?.verdict && <VerdictLine verdict={version.verdict} />}
        <FormActions>
          <Button
            variant={upId === version?.id ? "secondary" : "primary"}
            disabled={status !== "ready" || brokenPage !== undefined}
            busy={publish.isPending || publication?.status === "building"}
            onClick={() => version && publish.mutate(version.id)}
          >
            {upId === version?.id ? "Publish again" : `Publish version ${version?.id ?? ""}`}
          </Button>
        </FormActions>
      </div>
    </Dialog>
  );
}
