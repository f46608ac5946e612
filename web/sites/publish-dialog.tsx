import { useMutation, useQuery } from "@tanstack/react-query";
import { ExternalLink } from "lucide-react";
import { useSnapshot } from "valtio";
import type { FixRequest } from "../../worker/protocol/fix-request.ts";
import { currentOf } from "../../worker/protocol/sessions.ts";
import { type Publication, TRIAL_SITE } from "../../worker/protocol/sites.ts";
import { copyQuery, publicationQuery, sitesApi } from "../lib/api/sites.ts";
import { errorText } from "../lib/api-error.ts";
import { identity } from "../lib/identity.ts";
import { versionsQuery } from "../lib/queries.ts";
import { queryClient } from "../lib/query-client.ts";
import { AddressField } from "../ui/address-field.tsx";
import { Button, buttonClass } from "../ui/button.tsx";
import { CopyButton } from "../ui/copy-button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { FormActions } from "../ui/form.tsx";
import { Notice } from "../ui/notice.tsx";
import { Spinner } from "../ui/spinner.tsx";
import { VerdictLine } from "../ui/verdict-line.tsx";

interface PublishDialogProps {
  sessionId: string;
  /** By default the current one. */
  versionId: number | undefined;
  onFix(request: FixRequest): void;
  onClose(): void;
}

/** The version is built first, in private, so that what is said of its variables has been seen in its files. */
export function PublishDialog({ sessionId, versionId, onFix, onClose }: PublishDialogProps) {
  const { data: versions, error: versionsError } = useQuery({ ...versionsQuery(sessionId), refetchOnMount: "always" });
  const current = currentOf(versions ?? []);
  const version = versionId ? versions?.find(({ id }) => id === versionId) : current;
  const { data: publication } = useQuery({ ...publicationQuery(sessionId), refetchOnMount: "always" });
  const copy = useQuery({ ...copyQuery({ session_id: sessionId, version_id: version?.id ?? 0 }), enabled: !!version });
  const onSuccess = (news: Publication) => queryClient.setQueryData(publicationQuery(sessionId).queryKey, news);
  const publish = useMutation({ mutationFn: (id: number) => sitesApi.publish(sessionId, id), onSuccess });
  const unpublish = useMutation({ mutationFn: () => sitesApi.unpublish(sessionId), onSuccess });
  const isTrial = useSnapshot(identity).user?.user_type !== "connected";

  const { url, version_id: upId, expires_at, local_only } = publication ?? {};
  const { status = "building", variables = [] } = copy.data ?? {};
  const failure = [copy.data, publish.isSuccess ? publication : undefined].find((each) => each?.error);
  const loadError = version ? copy.error : versionsError;
  const error = publish.error ?? unpublish.error ?? loadError;
  const fix = failure?.output && version === current && (
    <Button
      size="sm"
      onClick={() => onFix({ content: "Fix what makes the build fail.", evidence: failure.output ?? "" })}
    >
      Have Codex fix it
    </Button>
  );

  return (
    <Dialog
      title="Publish"
      description={`Anyone with the address can open it, with no account. It is kept out of search engines.${isTrial ? ` A demo account's copy is taken down after ${TRIAL_SITE.days} days.` : ""}`}
      onClose={onClose}
    >
      <div className="flex flex-col gap-3">
        {url && (
          <section aria-label="Published" className="space-y-2 rounded-xl border p-3">
            <p className="text-[13px] font-medium">
              Version {upId} is published{expires_at && `, until ${new Date(expires_at).toLocaleDateString()}`}.
            </p>
            <AddressField label="Published address" url={url} className="w-full" />
            <div className="flex flex-wrap gap-2">
              <a href={url} target="_blank" rel="noreferrer" className={buttonClass({ size: "sm" })}>
                Open
                <ExternalLink className="size-3.5" />
              </a>
              <CopyButton text={url} />
              <Button
                size="sm"
                variant="danger"
                className="ml-auto"
                busy={unpublish.isPending}
                onClick={() => unpublish.mutate()}
              >
                Unpublish
              </Button>
            </div>
          </section>
        )}
        {local_only && <Notice tone="accent">On a local install, the address works only on this computer.</Notice>}
        {error && <Notice>{errorText(error)}</Notice>}
        {failure && <Notice actions={fix}>{`${failure.error}${url ? ` Version ${upId} stays up.` : ""}`}</Notice>}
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
        {version?.verdict && <VerdictLine verdict={version.verdict} />}
        <FormActions>
          <Button
            variant={upId === version?.id ? "secondary" : "primary"}
            disabled={status !== "ready"}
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
