import { useMutation } from "@tanstack/react-query";
import { ChevronRight, FolderSearch, Hourglass, LayoutGrid, ShieldAlert, Sparkles, TriangleAlert } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useSnapshot } from "valtio";
import type { ServerFailure } from "../../worker/protocol/api/preview.ts";
import type { UpdateProjectSettings } from "../../worker/protocol/api/projects.ts";
import { projectsApi, SAVE_FAILED } from "../lib/api/projects.ts";
import { errorText } from "../lib/api-error.ts";
import { Button } from "../ui/button.tsx";
import { EmptyState } from "../ui/empty-state.tsx";
import { Notice } from "../ui/notice.tsx";
import { Spinner } from "../ui/spinner.tsx";
import type { Tone } from "../ui/tone.ts";
import type { PreviewActions } from "./preview-actions.ts";
import { FAILURE_TEXT, type PreviewStore } from "./preview-store.ts";
import { ServerLog } from "./server-log.tsx";
import { SetUpButton } from "./set-up-button.tsx";
import { StagingApiButton } from "./staging-api-button.tsx";
import { VariablesForm } from "./variables-form.tsx";

const BROKEN = { tone: "bad", icon: <TriangleAlert />, title: "No preview available" } as const;
const LOOKS: Record<ServerFailure["kind"], { tone: Tone; icon: ReactNode; title: string }> = {
  choose_app: { tone: "accent", icon: <LayoutGrid />, title: "Which app do you want to work on?" },
  needs_consent: { tone: "warn", icon: <ShieldAlert />, title: "Run this project without isolation?" },
  no_project: { tone: "warn", icon: <FolderSearch />, title: "No project detected" },
  busy: { tone: "warn", icon: <Hourglass />, title: "Waiting for room to run" },
  install: BROKEN,
  start: BROKEN,
  host: BROKEN,
};

interface StartFailureProps {
  sessionId: string;
  preview: PreviewStore;
  actions: PreviewActions;
}

export function StartFailure({ sessionId, preview, actions }: StartFailureProps) {
  const { server } = useSnapshot(preview.state);
  const [showsLog, setShowsLog] = useState(false);
  const save = useMutation({
    mutationFn: (changes: UpdateProjectSettings) => projectsApi.updateSettings(sessionId, changes),
    onSuccess: (_saved, changes) => preview.onSettingsSaved(changes),
  });
  const { kind = "host", choices = [], fix_request: fixRequest, variables } = server?.failure ?? {};
  const saveError = save.error && <Notice className="mt-4">{errorText(save.error, SAVE_FAILED)}</Notice>;

  if (kind === "choose_app") {
    return (
      <EmptyState {...LOOKS[kind]}>
        This project holds several. You can switch later in the settings.
        {saveError}
        <ul className="card mt-5 divide-y overflow-hidden text-left">
          {choices.map(({ root, name }) => (
            <li key={root}>
              <button
                type="button"
                disabled={save.isPending}
                className="flex w-full items-center gap-3 px-3.5 py-2 text-left -outline-offset-2 not-disabled:hover:bg-sunken"
                onClick={() => save.mutate({ root })}
              >
                <span className="min-w-0 flex-1">
                  <span className="block font-medium text-ink">{name}</span>
                  <span className="block text-xs/5">{root || "The top folder"}</span>
                </span>
                {save.isPending && save.variables.root === root ? <Spinner /> : <ChevronRight />}
              </button>
            </li>
          ))}
        </ul>
      </EmptyState>
    );
  }

  if (kind === "needs_consent") {
    const consent = (
      <Button variant="danger" busy={save.isPending} onClick={() => save.mutate({ run_without_isolation: true })}>
        Run it anyway
      </Button>
    );
    return (
      <EmptyState {...LOOKS[kind]} actions={consent}>
        Isolation is off on this computer. The project and its install scripts will run with your own rights, so they
        can read and change your files. Go on only if you trust its code.
        {saveError}
      </EmptyState>
    );
  }

  const isProjects = kind !== "busy" && kind !== "host";
  const offersSetUp = isProjects && actions.setUp !== undefined;
  const buttons = (
    <>
      {offersSetUp && <SetUpButton actions={actions} variant={variables && !fixRequest ? "secondary" : "primary"} />}
      {fixRequest && (
        <Button
          variant={offersSetUp ? "secondary" : "primary"}
          disabled={actions.turnIsRunning}
          onClick={() => actions.sendFix({ content: "Fix what keeps the app from starting.", evidence: fixRequest })}
        >
          <Sparkles />
          Ask Codex to fix
        </Button>
      )}
      <Button
        variant={fixRequest || variables || offersSetUp ? "secondary" : "primary"}
        onClick={() => preview.act("restart")}
      >
        Retry
      </Button>
      {isProjects && server?.has_back_end && <StagingApiButton sessionId={sessionId} preview={preview} />}
      {isProjects && <Button onClick={actions.openSettings}>Open settings</Button>}
    </>
  );
  return (
    <div className="m-auto flex w-full max-w-2xl flex-col items-center pb-6">
      <EmptyState {...LOOKS[kind]} actions={buttons}>
        <p className="whitespace-pre-line">{server?.error ?? FAILURE_TEXT.start}</p>
        {variables && <VariablesForm sessionId={sessionId} preview={preview} names={variables} />}
      </EmptyState>
      <Button
        variant="ghost"
        size="sm"
        className="-mt-7"
        aria-expanded={showsLog}
        onClick={() => setShowsLog(!showsLog)}
      >
        {showsLog ? "Hide logs" : "Show logs"}
      </Button>
      {showsLog && (
        <ServerLog sessionId={sessionId} status="error" className="mx-4 mt-2 max-h-56 self-stretch rounded-lg border" />
      )}
    </div>
  );
}
