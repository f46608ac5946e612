import { useMutation, useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { Check, History, TriangleAlert } from "lucide-react";
import { useEffect, useState } from "react";
import { Navigate, useSearchParams } from "react-router";
import type { Session } from "../../worker/protocol/api/sessions.ts";
import { demosApi } from "../lib/api/demos.ts";
import { errorText } from "../lib/api-error.ts";
import { formatAge } from "../lib/format.ts";
import { identity } from "../lib/identity.ts";
import { useSignInOptions } from "../lib/sign-in-options.ts";
import { Button, ButtonLink } from "../ui/button.tsx";
import { EmptyState } from "../ui/empty-state.tsx";
import { Spinner } from "../ui/spinner.tsx";
import { TONES } from "../ui/tone.ts";
import { useTitle } from "../ui/use-title.ts";
import { DEMO_STEPS, setUpDemo } from "./demo-setup.ts";

type Props = { preloadWorkspace(): Promise<void> };

export default function DemoPage(props: Props) {
  const options = useSignInOptions();
  if (!options) return <DemoProgress step={0} />;
  return options.has_demo || identity.token ? <Demo {...props} /> : <Navigate to="/login" replace />;
}

function Demo({ preloadWorkspace }: Props) {
  useTitle("Demo");
  const [search] = useSearchParams();
  const [step, setStep] = useState(0);
  const { mutate, data, error } = useMutation({
    mutationFn: (wantsNew: boolean) =>
      setUpDemo({
        withoutModel: search.get("model") === "none",
        scenario: search.get("scenario"),
        wantsNew,
        onStep: setStep,
      }),
    onError: (failure) => console.error("The demo could not be set up.", failure),
  });

  useEffect(() => {
    // This is deferred because React runs each effect twice in development, and this one creates an account.
    const timeout = setTimeout(() => mutate(false));
    // The workspace's code loads meanwhile, so that it opens without another wait.
    void preloadWorkspace();
    return () => clearTimeout(timeout);
  }, [mutate, preloadWorkspace]);

  if (data?.kind === "ready") return <Navigate to={`/chat/${data.sessionId}`} replace />;
  if (data?.kind === "has_one") return <EarlierDemo session={data.session} onNew={() => mutate(true)} />;
  if (data) return <Navigate to="/dashboard" replace state={{ codexRequired: true, message: data.message }} />;
  return error ? <DemoFailure error={error} /> : <DemoProgress step={step} />;
}

function EarlierDemo({ session, onNew }: { session: Session; onNew(): void }) {
  const actions = (
    <>
      <ButtonLink to={`/chat/${session.id}`} replace variant="primary">
        Continue
      </ButtonLink>
      <Button onClick={onNew}>Start a new demo</Button>
    </>
  );
  return (
    <EmptyState heading="h1" icon={<History />} title="Continue your demo?" actions={actions}>
      You last worked on “{session.title}” {formatAge(session.updated_at, Date.now())}.
    </EmptyState>
  );
}

function DemoProgress({ step }: { step: number }) {
  return (
    <div className="m-auto w-full max-w-sm px-4 py-10">
      <h1 className="text-center text-2xl font-semibold tracking-tight">Setting up your demo</h1>
      <p className="mt-1.5 text-center text-muted">You get your own copy of a real app to change.</p>
      <ol className="card mt-6 space-y-4 p-5">
        {DEMO_STEPS.map((label, index) => (
          <li
            key={label}
            aria-current={index === step ? "step" : undefined}
            className={clsx("flex items-center gap-3", index > step ? "text-muted" : "font-medium")}
          >
            <span
              className={clsx(
                "grid size-7 place-items-center rounded-full text-xs",
                index < step ? TONES.good : index === step ? TONES.accent : TONES.neutral,
              )}
            >
              {index < step ? <Check /> : index === step ? <Spinner /> : index + 1}
            </span>
            {label}
          </li>
        ))}
      </ol>
    </div>
  );
}

function DemoFailure({ error }: { error: Error }) {
  const health = useQuery({ queryKey: ["demo-health"], queryFn: demosApi.health, staleTime: 0 });
  const reason = errorText(error, "the server could not be reached").replace(/\.$/, "");
  return (
    <EmptyState
      heading="h1"
      tone="bad"
      icon={<TriangleAlert />}
      title="Demo Setup Failed"
      actions={
        <>
          <Button variant="primary" onClick={() => location.reload()}>
            Try Again
          </Button>
          <ButtonLink to="/">Go Home</ButtonLink>
        </>
      }
    >
      <p role="alert">{`Failed to start demo: ${reason}. Please check the console for details.`}</p>
      {health.data?.host.reachable === false && (
        <p className="mt-2">The machine that runs previews is not answering.</p>
      )}
    </EmptyState>
  );
}
