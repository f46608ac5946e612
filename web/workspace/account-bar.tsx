import { useQuery } from "@tanstack/react-query";
import { Bookmark } from "lucide-react";
import { useSnapshot } from "valtio";
import type { CodexStatus } from "../../worker/protocol/api/codex-auth.ts";
import { ConnectCodexButton, RemoveCodexButton } from "../codex/codex-buttons.tsx";
import { saysNotConnected } from "../codex/login-flow.ts";
import { codexApi } from "../lib/api/codex.ts";
import { identity } from "../lib/identity.ts";
import { codexStatusQuery } from "../lib/queries.ts";
import { Button } from "../ui/button.tsx";

interface AccountBarProps {
  sessionId: string;
  codex: CodexStatus | undefined;
  onKeepWork: (() => void) | null;
}

export function AccountBar({ sessionId, codex, onKeepWork }: AccountBarProps) {
  const { user } = useSnapshot(identity);
  const isDemoUser = user?.user_type === "demo";
  const { data: inSession } = useQuery({
    queryKey: [...codexStatusQuery.queryKey, sessionId],
    queryFn: () => codexApi.sessionStatus(sessionId),
    enabled: Boolean(codex?.connected) && !isDemoUser,
    gcTime: 0,
  });
  const connected = codex?.connected && !(inSession && saysNotConnected(inSession.text));

  return (
    <div className="card flex min-h-12 shrink-0 flex-wrap items-center justify-between gap-2 p-1.5 px-2">
      {isDemoUser && <p className="pl-1.5 text-[13px] text-muted">This is a demo account.</p>}
      {!isDemoUser && connected && <RemoveCodexButton size="sm" className="grow" />}
      {!isDemoUser && !connected && (
        <ConnectCodexButton size="sm" className="grow">
          {user ? "Connect Codex" : "Connect Codex (Demo)"}
        </ConnectCodexButton>
      )}
      {onKeepWork && (
        <Button size="sm" onClick={onKeepWork}>
          {isDemoUser && <Bookmark />}
          Keep this work
        </Button>
      )}
    </div>
  );
}
