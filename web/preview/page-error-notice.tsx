import { useQuery } from "@tanstack/react-query";
import { Sparkles } from "lucide-react";
import { useEffect, useState } from "react";
import { useSnapshot } from "valtio";
import { fixRequest } from "../../worker/protocol/common/fix-request.ts";
import { missingVariables, needsVariables } from "../../worker/protocol/common/missing-variables.ts";
import { systemClock } from "../lib/clock.ts";
import { settingsQuery } from "../lib/queries.ts";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { logsQuery } from "./logs-query.ts";
import type { PreviewActions } from "./preview-actions.ts";
import type { PreviewStore } from "./preview-store.ts";
import { SetUpButton } from "./set-up-button.tsx";
import { VariablesForm } from "./variables-form.tsx";

/** A broken page is reloaded shortly after a turn, and its old errors must not flash up before that. */
const AFTER_TURN_MS = 1_000;
const MAY_BE_SET_UP = /\berror 5\d\d$|page is blank|did not load$|Failed to fetch|Network Error/;

/** A server's error says little on the page, and its cause is in the log. */
function useMissingVariables(sessionId: string, errors: readonly { message: string }[]) {
  const isServers = errors.some(({ message }) => /\berror 5\d\d$/.test(message));
  const logs = useQuery({ ...logsQuery(sessionId, "error"), enabled: isServers }).data?.logs ?? [];
  const lines = [...(isServers ? logs : []), ...errors.flatMap(({ message }) => message.split("\n"))];
  const { data: settings } = useQuery({ ...settingsQuery(sessionId), enabled: missingVariables(lines).length > 0 });
  return settings ? missingVariables(lines, settings.env_names) : [];
}

interface PageErrorNoticeProps {
  sessionId: string;
  preview: PreviewStore;
  actions: PreviewActions;
}

export function PageErrorNotice({ sessionId, preview, actions }: PageErrorNoticeProps) {
  const { errors } = useSnapshot(preview.frame.state);
  const { turnIsRunning } = actions;
  const [settling, setSettling] = useState(false);
  useEffect(() => {
    if (!turnIsRunning) return systemClock.after(AFTER_TURN_MS, () => setSettling(false));
    setSettling(true);
  }, [turnIsRunning]);

  if (errors.length === 0 || turnIsRunning || settling) return null;
  return <Errors sessionId={sessionId} preview={preview} actions={actions} />;
}

function Errors({ sessionId, preview, actions }: PageErrorNoticeProps) {
  const { frame } = preview;
  const { errors } = useSnapshot(frame.state);
  const names = useMissingVariables(sessionId, errors);
  const setUp = <SetUpButton size="sm" actions={actions} />;
  if (names.length > 0) {
    return (
      <Notice tone="warn" title="The app reported an error" actions={setUp} onDismiss={() => frame.dismissErrors()}>
        It looks as if {needsVariables(names)}
        <VariablesForm sessionId={sessionId} preview={preview} names={names} />
      </Notice>
    );
  }
  const fix = (
    <>
      <Button size="sm" variant="primary" onClick={() => actions.sendFix(fixRequest(errors))}>
        <Sparkles className="size-3.5" />
        Fix it
      </Button>
      {errors.some(({ message }) => MAY_BE_SET_UP.test(message)) && setUp}
    </>
  );
  return (
    <Notice tone="warn" title="The app reported an error" actions={fix} onDismiss={() => frame.dismissErrors()}>
      {errors.map(({ message }) => (
        <p key={message} className="line-clamp-2">
          {message}
        </p>
      ))}
    </Notice>
  );
}
