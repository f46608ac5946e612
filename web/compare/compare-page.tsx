import { useMutation, useQuery } from "@tanstack/react-query";
import { ArrowLeft, Columns2, TriangleAlert } from "lucide-react";
import { Navigate, useNavigate, useParams, useSearchParams } from "react-router";
import type { Work } from "../../worker/protocol/api/apps.ts";
import { currentOf } from "../../worker/protocol/api/sessions.ts";
import { Side, VersionRef } from "../../worker/protocol/api/sites.ts";
import { comparePath, offeredVersions, pairFor } from "../history/versions.ts";
import { offerQuery, sitesApi } from "../lib/api/sites.ts";
import { errorText } from "../lib/api-error.ts";
import { versionsQuery, workQuery } from "../lib/queries.ts";
import { queryClient } from "../lib/query-client.ts";
import { SideBySide } from "../preview/side-by-side.tsx";
import { Preferences } from "../review/preferences.tsx";
import { reviewLinkQuery } from "../review/review-api.ts";
import { Button, ButtonLink } from "../ui/button.tsx";
import { CopyButton } from "../ui/copy-button.tsx";
import { EmptyState } from "../ui/empty-state.tsx";
import { Notice } from "../ui/notice.tsx";
import { Loading } from "../ui/spinner.tsx";
import { toast } from "../ui/toasts.tsx";
import { useTitle } from "../ui/use-title.ts";
import { useSide } from "./use-side.tsx";

const SELECT = "h-8 min-w-0 flex-1 basis-32 truncate rounded-lg bg-sunken px-1.5 text-[13px]";

function refsIn(query: URLSearchParams): VersionRef[] {
  return query
    .getAll("v")
    .slice(0, 2)
    .flatMap((text) => {
      const [session_id, id] = text.split(".");
      return VersionRef.safeParse({ session_id, version_id: Number(id) }).data ?? [];
    });
}

/** Opens one version without restoring it, or two side by side. */
export default function ComparePage() {
  const { sessionId = "" } = useParams();
  const refs = refsIn(useSearchParams()[0]);
  const navigate = useNavigate();
  const { data: work = [] } = useQuery(workQuery());
  const home = work.find(({ id }) => id === sessionId);
  const mayEdit = home !== undefined && home.role !== "viewer";
  const directions = work.filter(({ app_id, demo_id }) => app_id === home?.app_id && demo_id === home?.demo_id);
  const versions = useQuery(versionsQuery(sessionId));
  const current = currentOf(versions.data ?? []);
  const sides = [useSide(refs[0]), useSide(refs[1])];
  useTitle(refs.length > 1 ? "Compare" : "A version");

  const { offer } = useQuery({ ...offerQuery(sessionId), enabled: mayEdit }).data ?? {};
  const isOffered = JSON.stringify(offer?.versions) === JSON.stringify(refs);
  const { data: link } = useQuery({ ...reviewLinkQuery(sessionId), enabled: isOffered });
  const ask = useMutation({
    mutationFn: (pair: VersionRef[] | null) => sitesApi.offer(sessionId, pair),
    onSuccess: (news) => queryClient.setQueryData(offerQuery(sessionId).queryKey, news),
  });
  const use = useMutation({
    mutationFn: (ref: VersionRef) => sitesApi.use(sessionId, ref),
    onSuccess: () => navigate(`/chat/${sessionId}`),
  });
  const show = (next: VersionRef[]) => navigate(comparePath(sessionId, ...next), { replace: true });
  const own = (version_id: number) => ({ session_id: sessionId, version_id });
  const error = use.error ?? ask.error;

  if (versions.error && !versions.data) {
    const back = <ButtonLink to="/chat">Your sessions</ButtonLink>;
    return (
      <EmptyState heading="h1" tone="bad" icon={<TriangleAlert />} title="These versions did not open" actions={back}>
        {errorText(versions.error, "The server could not be reached.")}
      </EmptyState>
    );
  }
  if (refs.length === 0) {
    if (!current) return <Loading label="Opening the versions…" />;
    return <Navigate to={comparePath(sessionId, own(current.id))} replace />;
  }

  const pairWith = (ref: VersionRef, currentId: number) =>
    ref.session_id === sessionId ? pairFor(versions.data ?? [], ref.version_id).map(own) : [ref, own(currentId)];

  const panes = refs.map((ref, at) => {
    const side = Side.options[at] ?? "A";
    const isInUse = ref.session_id === sessionId && ref.version_id === current?.id;
    const { note, ...shown } = sides[at] ?? {};
    const header = (
      <>
        {refs.length > 1 && <h2 className="font-semibold">{side}</h2>}
        <VersionChoice
          side={side}
          chosen={ref}
          directions={directions}
          onChoose={(next) => show(refs.with(at, next))}
        />
        {mayEdit && (
          <Button size="sm" disabled={isInUse || use.isPending} onClick={() => use.mutate(ref)}>
            {isInUse ? "In use" : "Use this one"}
          </Button>
        )}
        {isOffered && offer && <Preferences side={side} preferences={offer.preferences} />}
        {note && <p className="basis-full text-xs text-warn">{note}</p>}
      </>
    );
    return { name: `Version ${side}`, header, ...shown };
  });

  return (
    <div data-fills-screen className="flex min-h-112 flex-1 flex-col gap-2 p-2 md:p-3">
      <h1 className="sr-only">Compare versions</h1>
      {error && <Notice>{errorText(error)}</Notice>}
      {offer && !isOffered && (
        <Notice tone="accent">
          Your review link offers another pair.{" "}
          <button type="button" className="link" onClick={() => show(offer.versions)}>
            See what reviewers prefer
          </button>
        </Notice>
      )}
      <SideBySide panes={panes}>
        <ButtonLink to={`/chat/${sessionId}`} variant="ghost" size="sm">
          <ArrowLeft />
          Session
        </ButtonLink>
        <span className="order-last ml-auto flex items-center gap-2">
          {refs.length < 2 && current && (
            <Button size="sm" onClick={() => show(refs.flatMap((ref) => pairWith(ref, current.id)))}>
              <Columns2 />
              Compare
            </Button>
          )}
          {isOffered && link?.url && (
            <>
              <a href={link.url} target="_blank" rel="noreferrer" className="link text-[13px]">
                Review link
              </a>
              <CopyButton text={link.url} />
            </>
          )}
          {refs.length === 2 && mayEdit && (
            <Button
              size="sm"
              variant={isOffered ? "ghost" : "primary"}
              busy={ask.isPending}
              onClick={() => ask.mutate(isOffered ? null : refs)}
            >
              {isOffered ? "Stop asking" : "Ask reviewers"}
            </Button>
          )}
        </span>
      </SideBySide>
    </div>
  );
}

interface VersionChoiceProps {
  side: Side;
  chosen: VersionRef;
  directions: Work[];
  onChoose(ref: VersionRef): void;
}

function VersionChoice({ side, chosen: { session_id, version_id }, directions, onChoose }: VersionChoiceProps) {
  const { data: versions = [] } = useQuery(versionsQuery(session_id));
  const chooseDirection = (id: string) =>
    queryClient.fetchQuery(versionsQuery(id)).then(
      (its) => onChoose({ session_id: id, version_id: currentOf(its)?.id ?? 1 }),
      (error) => toast("bad", errorText(error)),
    );
  return (
    <>
      {directions.length > 1 && (
        <select
          aria-label={`Session of ${side}`}
          className={SELECT}
          value={session_id}
          onChange={({ target }) => void chooseDirection(target.value)}
        >
          {directions.map(({ id, title }) => (
            <option key={id} value={id}>
              {title}
            </option>
          ))}
        </select>
      )}
      <select
        aria-label={`Version of ${side}`}
        className={SELECT}
        value={version_id}
        onChange={({ target }) => onChoose({ session_id, version_id: Number(target.value) })}
      >
        {offeredVersions(versions)
          .toReversed()
          .map(({ id, title, subject = title }) => (
            <option key={id} value={id}>
              {id}: {subject}
            </option>
          ))}
      </select>
    </>
  );
}
